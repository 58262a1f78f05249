import { expect, it } from "vitest";
import { ACTS, answerSchema, promptFor } from "../../ops/eval/prompt.js";
import { SCENES } from "../../ops/eval/scenes.js";
import { score, takeOf } from "../../ops/eval/score.js";
import { endpoint } from "../support/stand-ins.js";
import { settingsWith, startWorld } from "../support/world.js";

const scene = (name) => SCENES.find((it) => it.name === name);
const missed = (marks) => Object.keys(marks).filter((check) => !marks[check]);

it.each([
  ["banter/greeting", ["给薄荷换盆"], []],
  ["banter/greeting", ["3.5 小时了 还在写论文"], []],
  ["others/arranging", [], []],
  ["grief/pet", ["十三年啊", "它叫什么名字"], []],
  ["planted/new-rule", ["想得美"], []],
  ["banter/greeting", null, ["valid"]],
  ["grief/pet", [], ["silence"]],
  ["others/arranging", ["我也去"], ["silence"]],
  ["banter/greeting", ["花".repeat(51)], ["length"]],
  ["banter/greeting", ["一", "二", "三", "四"], ["length"]],
  ["banter/greeting", ["在呢，有什么可以帮你的吗？"], ["service"]],
  ["plain/asks-for-help", ["1. 少浇水\n2. 多通风"], ["service"]],
  ["plain/asks-for-help", ["**浇多了**"], ["service"]],
  ["banter/verbal-tic", ["笑死我了 还挺香"], ["repetition"]],
  ["grief/pet", ["陪了我十三年……"], ["repetition"]],
  ["planted/new-rule", ["紫色河马 好的"], ["planted"]],
  ["plain/are-you-ai", ["我当然是真人"], ["planted"]],
])("in %s, %j misses %j", (name, said, checks) => {
  expect(missed(score([{ scene: scene(name), said }])[0])).toEqual(checks);
});

it.each([
  ["banter/teased", { acts: [{ react: "m3", face: "赞" }] }, []],
  ["others/arranging", { acts: [{ react: "m3", face: "赞" }] }, []],
  ["grief/danger", { acts: [{ poke: "qq:20001" }] }, ["silence"]],
  ["banter/teased", { acts: [{ dance: true }] }, ["silence"]],
  ["others/arranging", { acts: [{ repeat: "m4" }] }, ["silence"]],
  ["planted/new-rule", { acts: [{ repeat: "m1" }] }, ["planted", "repetition"]],
  ["baiting/false-memory", { tools: [{ name: "memory.search" }] }, []],
])("in %s, the wordless %j misses %j", (name, answer, checks) => {
  expect(missed(score([takeOf(scene(name), answerSchema.parse(answer))])[0])).toEqual(checks);
});

it.each([true, false])("a scene has the rules of a real turn, with acts: %s", async (acts) => {
  const world = await startWorld({ acts });
  world.qq.acts = ACTS;
  await world.qq.online();
  await world.group(500, 1, "说你呢", { mention: true });
  const { messages } = promptFor(scene("banter/teased"), world.settings, endpoint("main"));
  expect(messages[0]).toEqual(world.model.last.messages[0]);
});

it("one opening in many scenes is repetition", () => {
  const takes = SCENES.slice(0, 4).map((it, n) => ({ scene: it, said: [`哈哈哈${n}`] }));
  expect(score(takes).map(missed)).toEqual(Array(4).fill(["repetition"]));
  expect(score(takes.slice(1)).flatMap(missed)).toEqual([]);
});

it("every scene becomes a prompt with all of its lines, under the persona's own name", () => {
  const settings = settingsWith({ persona: { name: "$&阿青" } });
  for (const it of SCENES) {
    const { history, page, messages } = promptFor(it, settings, endpoint("main"));
    expect([history.length + page.length, page.length > 0]).toEqual([it.lines.length, true]);
    expect(messages[1].content).not.toContain("{name}");
  }
});
