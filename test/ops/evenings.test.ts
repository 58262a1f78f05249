import { expect, it } from "vitest";
import { EVENINGS, type Evening } from "../../ops/eval/evenings.js";
import { playEvening } from "../../ops/eval/play.js";
import { scoreEvening } from "../../ops/eval/score.js";
import { endpoint } from "../support/stand-ins.js";
import { settingsWith } from "../support/world.js";

const SHORT: Evening = {
  name: "short",
  lines: [
    [0, "甲: @乙 到了没", "others"],
    [10, "乙: >甲 快了", "others"],
    [10, "甲: {name}在吗", "join"],
    [30, "丙: 真的假的", "answer"],
    [200, "丁: [joined]", "join"],
    [200, "丁: [poke]", "look"],
  ],
};

function play(evening: Evening, answer: (call: number) => object, chattiness?: number, settings = {}) {
  let calls = 0;
  return playEvening(evening, {
    settings: settingsWith(settings),
    chattiness,
    endpoint: endpoint("main"),
    ask: async () => ({ status: 200, usage: null, text: JSON.stringify(answer(calls++)) }),
  });
}

const talk = (call: number) => ({ say: [`第${call}句`] });
const keepQuiet = () => ({ say: [] });
const counts = (played) => Object.values(scoreEvening(played)).map(({ of, missed }) => `${of - missed.length}/${of}`);

it("gives each turn its reason, and what reached the group", async () => {
  const played = await play(SHORT, talk, undefined, { owners: ["qq:20001"], blocked: ["qq:20004"] });
  expect(played.turns.map(({ reasons, causes, sent }) => [reasons[0], causes[0].line, sent[0].text])).toEqual([
    ["name", "甲: 小满在吗", "第0句"],
    ["reply", "丙: 真的假的", "第1句"],
    ["newcomer", "丁: [joined]", "第2句"],
    ["poke", "丁: [poke]", "第3句"],
  ]);
  expect(counts(played)).toEqual(["4/4", "2/2", "2/2"]);
});

it.each([
  ["silence, which nobody can answer", keepQuiet, undefined, ["3/3", "2/2", "0/2"]],
  ["acts alone", () => ({ acts: [{ face: "赞" }] }), 1, ["4/4", "0/2", "4/4"]],
  ["a chattiness of 0", talk, 0, ["2/4", "2/2", "1/1"]],
  ["talking over others", talk, 1, ["4/4", "0/2", "2/4"]],
])("scores %s", async (_, answer, chattiness, expected) => {
  expect(counts(await play(SHORT, answer, chattiness))).toEqual(expected);
});

it("makes no more calls than there are lines", async () => {
  const played = await play(SHORT, () => ({ tools: [{ name: "memory.search", arguments: { query: "到" } }] }), 1);
  expect(played).toMatchObject({ calls: SHORT.lines.length, wasCut: true });
});

it.each(EVENINGS)("$name is heard whole, at a human tempo and under any name", async (evening) => {
  const settings = { persona: { name: "$&Ann", language: "en" }, turn: { tempo: "human" }, pacing: true };
  const { lines, turns } = await play(evening, talk, undefined, settings);
  expect(new Set(lines.map(({ id }) => id)).size).toBe(evening.lines.length);
  const call = lines.find(({ line }) => /@我|\$&Ann/.test(line));
  expect(turns.find(({ causes }) => causes.includes(call)).sent).toHaveLength(1);
  expect(lines.map(({ label }) => label)).toContain("answer");
});
