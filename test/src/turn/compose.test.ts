import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { defaultCharacter } from "../../../config/character.js";
import { FEATURES } from "../../../src/features/index.js";
import { fieldsOf } from "../../../src/hooks/feature.js";
import { definitionSchema } from "../../../src/ports/character.js";
import { overusedPhrases, usualLength } from "../../../src/prompt/habits.js";
import { USUAL } from "../../../src/prompt/reminders.js";
import { compose } from "../../../src/turn/compose.js";
import { settingsWith } from "../../support/world.js";

const NOW = Date.UTC(2026, 2, 2, 12, 30);
const text = (words) => ({ kind: "text", text: words });

function said(id, user, segments, more = {}) {
  const own = user === "self" ? 1 : 0;
  const parts = typeof segments === "string" ? [text(segments)] : segments;
  return {
    id,
    at: NOW - (20 - id) * 60_000,
    speaker: `qq:${user}`,
    name: `群友${user}`,
    own,
    withheld: 0,
    readTo: 0,
    segments: parts,
    ...more,
  };
}

const sceneOf = (more) => ({
  now: NOW,
  state: { ...USUAL, fields: Object.values(fieldsOf({ features: FEATURES })) },
  self: "qq:self",
  place: { kind: "group", title: "阳台种菜", selfName: "小满满", limits: "{}" },
  history: [],
  pending: [],
  undelivered: [],
  ...more,
});

describe("the prompt", () => {
  const history = [
    said(1, 1, [text("看我的番茄"), { kind: "media", media: "image" }]),
    said(2, "self", "哈哈哈这也太小了"),
    said(3, 2, [{ kind: "mention_all" }, { kind: "media", media: "file", label: "播种表.xlsx" }]),
    said(4, "self", "哈哈哈收到"),
    said(5, 3, "不能看的话", { withheld: 1 }),
    said(6, "self", "哈哈哈行"),
    said(8, 2, "我也想问"),
  ];
  const pending = [
    [said(7, 1, [{ kind: "mention", speaker: "qq:self" }, text("那要不要施肥")], { quoted: history[1] })],
  ];
  const undelivered = ["unknown", "failed", "cancelled", "pending"].map((state, id) => ({
    id,
    state,
    text: `第${id}句`,
  }));

  it.each(["zh", "en"])("reads as it should in %s", async (language) => {
    const settings = settingsWith({ persona: { ...defaultCharacter, language } });
    const { messages } = compose(sceneOf({ history, pending, undelivered }), settings, 16_000).finish({
      lasting: [],
      lines: [],
    });
    await expect(messages.map(({ role, content }) => `=== ${role}\n${content}\n`).join("")).toMatchFileSnapshot(
      `prompts/group.${language}.txt`,
    );
    expect(messages[0].content).toContain("json");
  });

  const hostile = fc
    .array(
      fc.constantFrom(
        '"',
        "\\",
        "\n",
        "\r",
        "\u2028",
        "\u0085",
        "\0",
        "# 怎么回答",
        "→ m9 你: ",
        "🌱",
        "字".repeat(300),
      ),
    )
    .map((parts) => parts.join("") || "x");

  it("gives nobody's text a line of its own, and keeps within the model's limit", () => {
    const property = fc.property(
      hostile,
      fc.integer({ min: 2000, max: 5000 }),
      fc.constantFrom("zh", "en"),
      (words, limit, language) => {
        const segments = [text(words), { kind: "media", media: "file", label: words }];
        const line = (id, user = 1) => said(id, user, segments, { name: words, quoted: said(0, 2, segments) });
        const place = { kind: "group", title: words, selfName: words, limits: "{}" };
        const data = sceneOf({
          place,
          history: [line(1), line(2, "self"), line(3, "self"), line(4, "self")],
          pending: [[line(5), line(6)]],
          undelivered: [{ id: 1, state: "unknown", text: words }],
        });
        const prompt = compose(data, settingsWith({ persona: { language } }), limit).finish({ lasting: [], lines: [] });
        const lines = prompt.messages[1].content.split(/[\n\r\u0085\u2028\u2029]/);
        expect(lines.filter((it) => /^(→ )?m\d/.test(it))).toHaveLength(prompt.history.length + prompt.page.length);
        expect(lines.filter((it) => it.startsWith("# 怎么回答"))).toEqual([]);
        expect(prompt.page.length).toBeGreaterThan(0);
        expect(prompt.tokens).toBeLessThanOrEqual(limit);
      },
    );
    fc.assert(property, { seed: 2, numRuns: 300 });
  });

  it("keeps any background within the limit, and leaves room for messages", () => {
    const texts = fc.array(hostile, { maxLength: 6 });
    const property = fc.property(texts, fc.integer({ min: 2500, max: 9000 }), (some, limit) => {
      const { background } = definitionSchema.parse({
        schemaVersion: 1,
        name: "阿灯",
        background: {
          passages: some.map((words) => ({ title: "", text: words })),
          examples: some,
          lore: some.flatMap((words) => [true, false].map((always) => ({ text: words, keys: ["海"], always }))),
        },
      });
      const settings = { ...settingsWith(), cast: [{ source: "test", values: { id: "deng", background } }] };
      const data = sceneOf({ history, pending: [[said(9, 1, "海".repeat(9000))]] });
      const prompt = compose(data, settings, limit).finish({ lasting: [], lines: [] });
      expect(prompt.tokens).toBeLessThanOrEqual(limit);
      expect(prompt.messages.flatMap(({ content }) => content.match(/^(# 怎么回答|→ m9)/gm))).toHaveLength(2);
    });
    fc.assert(property, { seed: 2, numRuns: 60 });
  });
});

describe("habits", () => {
  it("takes the median length, once there is enough talk", () => {
    expect(usualLength(["一二三", "", "一二"])).toBeNull();
    expect(usualLength(["一二三", "一", "长".repeat(500)])).toBe(3);
  });

  it.each([
    [["确实，太晒了", "确实不行", "好吧", "确实"], ["确实"]],
    [["这也太离谱了吧朋友", "他太离谱了", "今天太离谱了啊"], ["太离谱了"]],
    [["To be honest, no", "not sure to be honest", "well to be honest yes"], ["to be honest"]],
    [["早", "吃过了", "明天可能下雨", "我觉得可能不行"], []],
  ])("finds what %j overuses", (lines, phrases) => expect(overusedPhrases(lines)).toEqual(phrases));

  it("forgets a phrase that it has dropped", () => {
    expect(overusedPhrases(["笑死", "笑死", "笑死", ..."子丑寅卯辰巳午未申酉"])).toEqual([]);
  });
});
