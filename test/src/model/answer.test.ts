import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readAnswer } from "../../../src/model/answer.js";
import { decisionSchema } from "../../../src/turn/decision.js";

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
    ["after a byte-order mark", `\ufeff${REAL}`],
  ])("is found %s", (_, text) => expect(said(text)).toEqual(["定稿"]));

  it.each([
    ["plain text", "服务繁忙，请稍后再试"],
    ["a cut-off string", REAL.slice(0, -4)],
    ["a cut-off object around a whole one", `{"plan":${REAL},"more":"`],
    ["two answers", `${DRAFT}\n${REAL}`],
    ["a draft in unfinished thinking", `<think>${DRAFT}`],
    ["an empty object", "{}"],
    ["a list", `[${REAL}]`],
    ["words that are not text", answer(42)],
    ["a decision inside its own words", answer(DRAFT)],
    ["half a decision inside its own words", answer(`好 ${DRAFT.slice(0, -3)}`)],
    ["an unknown action", '{"replyPlan":{"action":"shout"},"say":["喂"]}'],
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

describe("a decision", () => {
  it.each([
    ['{"say":"一句"}', ["一句"]],
    ['{"say":[{"text":"一句","quote":null,"mention":7}],"replyPlan":null,"extra":1}', ["一句"]],
    ['{"say":[]}', []],
    ['{"replyPlan":{"action":"listen"},"say":["还是说了"]}', []],
    [answer(..."12345678"), ["1", "2", "3", "4", "5", "6\n7\n8"]],
  ])("reads %s", (text, bubbles) => expect(said(text)).toEqual(bubbles));
});
