import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { decisionSchema } from "../../../src/features/index.js";
import { consolidationSchema } from "../../../src/memory/consolidation/patch.js";
import { readAnswer } from "../../../src/model/answer.js";

const answer = (...say) => JSON.stringify({ replyPlan: { action: "reply" }, say });
const [REAL, DRAFT] = [answer("定稿"), answer("草稿")];

function said(text) {
  const result = readAnswer(text, decisionSchema);
  return "answer" in result ? result.answer.say.map((saying) => saying.text) : null;
}

describe("the answer in a model's text", () => {
  it.each([
    ["alone", REAL],
    ["in a fence, indented", `\`\`\`json\n${JSON.stringify(JSON.parse(REAL), null, 2)}\n\`\`\``],
    ["among prose with an odd quote", `好的，5" 的回答：${REAL} 以上 }`],
    ["after a draft in a think block", `<think>先写 ${DRAFT}</think>\n${REAL}`],
    ["after thinking with no opening tag", `先写 ${DRAFT}</thinking>${REAL}`],
    ["before thinking with no closing tag", `${REAL}<thought>或者 ${DRAFT}`],
    ["between two think blocks", `<think>{</think>${REAL}<THINK>${DRAFT}</THINK>`],
    ["beside an object that is no decision", `{"mood":"好"} ${REAL}`],
    ["after a draft in Mistral's thinking", `[THINK]${DRAFT}[/THINK]${REAL}`],
    ["in Harmony's final channel", `<|channel|>analysis<|message|>${DRAFT}<|end|><|channel|>final<|message|>${REAL}`],
    ["after a byte-order mark", `\ufeff${REAL}`],
    ["after a bracket in prose", `[注] 见 {下文}：${REAL}`],
    ["in a list", `[${REAL}]`],
    ["twice", `${REAL}\n\`\`\`json\n${REAL}\n\`\`\``],
    ["in two halves", '{"replyPlan":{"action":"reply"}}\n{"say":["定稿"]}'],
    ["in a list of two halves", '[{"replyPlan":"reply"},{"say":["定稿"]}]'],
    ["encoded once more", JSON.stringify(REAL)],
    ["in doubled braces", `{${REAL}}`],
    ["with every brace doubled", REAL.replace(/[{}]/g, "$&$&")],
    ["without its last brace, in a fence", `\`\`\`json\n${REAL.slice(0, -1)}\n\`\`\``],
    ["with a brace too many", `${REAL}}`],
    ["with trailing commas", '{"replyPlan":{"action":"reply",},"say":["定稿",],}'],
    ["without a comma", '{"note":"记下"\n"say":["定稿"]}'],
    ["with bare keys and comments", '{ // 它说 "好\nsay: ["定稿" /* } */], # 注\n n: None}'],
    ["in single quotes", "{'say': ['定稿'], 'voice': True}"],
    ["in Chinese punctuation", "｛“replyPlan”：{“action”：“reply”}，“say”：［“定稿”］｝"],
    ["under a wrapper", `{"response":${REAL}}`],
    ["with keys in another case", '{"REPLY_PLAN":{"Action":"Reply"},"SAY":[{"Text":"定稿"}]}'],
    ["with its plan as a word", '{"replyPlan":"reply","say":"定稿"}'],
    ["with its words inside the plan", '{"replyPlan":{"action":"reply","say":["定稿"]}}'],
    ["with the plan's brace left open", '{"replyPlan":{"action":"reply","say":["定稿"]}'],
    ["beside an unknown action", '{"replyPlan":{"action":"shout"},"say":["定稿"]}'],
    ["with its list encoded", JSON.stringify({ say: '["定稿"]' })],
    ["with its list in a list", JSON.stringify({ say: ["['定稿']"] })],
  ])("is found %s", (_, text) => expect(said(text)).toEqual(["定稿"]));

  it.each([
    ["plain text", "服务繁忙，请稍后再试"],
    ["a cut-off string", REAL.slice(0, -4)],
    ["a cut-off object around a whole one", `{"plan":${REAL},"more":"`],
    ["two answers", `${DRAFT}\n${REAL}`],
    ["a draft in unfinished thinking", `<think>${DRAFT}`],
    ["an empty object", "{}"],
    ["a draft in Mistral's thinking", `[THINK]也许 ${DRAFT} 不好[/THINK]算了`],
    ["a draft in Harmony's analysis", `<|channel|>analysis<|message|>maybe ${DRAFT} no<|end|>`],
    ["words that run into the next key", '{"say":"好的,"diary":"他很烦"}'],
    ["words that run into a key of their bubble", '{"say":[{"text":"好的,"quote":"m12"}]}'],
    ["words that run into a key with quotes in its value", '{"say":"好的,"diary":"他说"烦"了"}'],
    ["words that run into a bare key", "{say: '好的, diary: '他很烦'}"],
    ["a semicolon between keys", '{"say":"好的";"note":"他很烦"}'],
    ["a bare Chinese key", '{"say":"好的",理由:"他很烦"}'],
    ["a list of two answers", `[${DRAFT},${REAL}]`],
    ["one key with two values", '{"say":["草稿"],"say":["定稿"]}'],
    ["halves that contradict each other", '{"replyPlan":{"action":"listen"}} {"say":["定稿"]}'],
    ["a whole answer before a cut-off one", `${DRAFT} 不对，{"say":["定`],
    ["a list left open", '{"say":["先说一半"'],
    ["an answer that stops at a comma", '{"say":["先说一半"],'],
    ["an answer that stops after a quoted word", '{"say":"别吃"头孢"'],
    ["a call of the model's own tools", `<tool_call>${REAL}</tool_call>`],
    ["a relay's notice", '{"message":"服务繁忙"}'],
    ["words that are not text", answer(true)],
    ["a decision inside its own words", answer(DRAFT)],
    ["half a decision inside its own words", answer(`好 ${DRAFT.slice(0, -3)}`)],
    ["an unknown action alone", '{"replyPlan":{"action":"shout"}}'],
    ["deep nesting", `${"[".repeat(100_000)}${"]".repeat(100_000)}`],
  ])("is not made up from %s", (_, text) => expect(said(text)).toBeNull());

  it("keeps any words whole, braces, quotes and tags included", () => {
    const words = fc
      .array(fc.constantFrom("{", "}", '"', "\\", "字", "```", "\n好"), { minLength: 1 })
      .map((parts) => `a${parts.join("")}`);
    fc.assert(
      fc.property(words, (text) => void expect(said(`结果：${answer(text)}。`)).toEqual([text])),
      { seed: 1 },
    );
    expect(said(answer("<think> 是个标签"))).toEqual(["<think> 是个标签"]);
  });
});

describe("repair", () => {
  it.each([
    ['那家叫"山海"，在二楼'],
    ['他点了"拿铁"，"美式"没点'],
    ['走"3号"门'],
    ['叫"山海",不远'],
    ['he said "hi" to me'],
    ['他说:"走吧"，她说："好"'],
    ['所谓"自由"：想睡就睡'],
    ["写成 'a': 1，他说：“好"],
    ["耶\\(≧▽≦)/"],
    ["第一行\n第二行"],
    ["行，都行：随你 // 真的"],
  ])("leaves the words as they were written: %s", (words) => {
    expect(said(`{"say":["${words}"],}`)).toEqual([words]);
  });

  it("keeps an apostrophe in single quotes, and curly quotes in curly ones", () => {
    expect(said("{'say':['it's late', 'don\\'t']}")).toEqual(["it's late", "don't"]);
    expect(said("{“say”:[“他说“好”，就走了”，“真的”]}")).toEqual(["他说“好”，就走了", "真的"]);
  });

  it("sends nothing of an answer that is cut off anywhere in its words", () => {
    const whole = JSON.stringify({ say: ['药可以吃，"但是"', { text: "别和[酒]}一起" }] });
    for (let end = 0; end < whole.length - 1; end++) expect(said(whole.slice(0, end)), whole.slice(0, end)).toBeNull();
  });

  it("never throws, whatever is damaged", () => {
    const pieces = fc.array(
      fc.constantFrom(..."{}[]\"'“”:：,，\\/#\n a1", '"say"', '"replyPlan"', "__proto__", "null"),
    );
    fc.assert(
      fc.property(pieces, (parts) =>
        ["clean", "repaired", "unusable"].includes(readAnswer(parts.join(""), decisionSchema).quality),
      ),
      { seed: 1, numRuns: 3000 },
    );
  });

  it.each([
    [REAL, "clean"],
    [`<think>嗯</think>${REAL}`, "clean"],
    ['{"say":["好"],"mood":"不错"}', "clean"],
    [`好的：${REAL}`, "repaired"],
    ['{"Say":["好"]}', "repaired"],
    ["好", "unusable"],
  ])("counts %s as %s", (text, quality) => expect(readAnswer(text, decisionSchema).quality).toBe(quality));

  it.each([
    ["{Entries: [{Document: 'Memory', text: '对虾过敏', source_ids: 'm3'},]}"],
    ['[{"document":"memory","text":"对虾过敏","sourceIds":["m3"]}]'],
  ])("serves consolidation too: %s", (text) => {
    const entries = [{ document: "memory", text: "对虾过敏", sourceIds: ["m3"] }];
    expect(readAnswer(text, consolidationSchema)).toMatchObject({ answer: { entries }, quality: "repaired" });
  });

  it("leaves the names of a tool's arguments alone", () => {
    const tools = [{ name: "weather", arguments: { city_name: "杭州", Say: 1 } }];
    expect(readAnswer(JSON.stringify({ Say: [], Tools: tools }), decisionSchema)).toMatchObject({ answer: { tools } });
  });
});

describe("a decision", () => {
  it.each([
    ['{"say":"一句"}', ["一句"]],
    ['{"say":[{"text":"一句","quote":null,"mention":7}],"replyPlan":null,"extra":1}', ["一句"]],
    ['{"say":[]}', []],
    ['{"say":[233]}', ["233"]],
    ['{"say":"[捂脸]"}', ["[捂脸]"]],
    ['{"ReplyPlan":"Listen","say":["还是说了"]}', []],
    ['{"action":"ignore","say":["还是说了"]}', []],
    ['{"replyPlan":{"action":"listen"},"say":["还是说了"]}', []],
    [answer(..."12345678"), ["1", "2", "3", "4", "5", "6\n7\n8"]],
  ])("reads %s", (text, bubbles) => expect(said(text)).toEqual(bubbles));
});
