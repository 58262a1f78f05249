import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DAY, HOUR } from "../../../src/base/clock.js";
import { estimateTokens } from "../../../src/base/quoting.js";
import { verbatim } from "../../../src/base/text.js";
import { knownRecord } from "../../../src/memory/authoring.js";
import { setPromoted } from "../../../src/memory/changes.js";
import { listen } from "../../simulators/model.js";
import { endpoint } from "../../support/stand-ins.js";
import { settingsWith, startWorld } from "../../support/world.js";

const QUIET = { qq: { chattiness: 0 } };
const GROUP = "qq:group:500";
const memoryShown = ({ model }) =>
  [...model.last.prompt.matchAll(/# (?:你记得的|此刻想到的).*?\n(.*?)\n(?=\n#)/gs)]
    .map(([, lines]) => lines)
    .join("\n");

describe("search", () => {
  const LINES = [
    "我家有只橘猫",
    "猫粮又涨价了",
    "周末去爬山吧",
    "She was running marathons",
    "买了ＩＰｈｏｎｅ17",
    "今天真热",
    "𠮷野家不错",
    "明天开会",
  ];

  it.each([
    ["橘", 0],
    ["猫粮", 1],
    ["山", 2],
    ["你还记得爬山的事吗", 2],
    ["who runs a marathon?", 3],
    ["iphone17", 4],
    ["𠮷", 6],
  ])("for %s finds line %i first", async (query, line) => {
    const world = await startWorld(QUIET);
    for (const words of LINES) await world.group(500, 1, words);
    expect((await world.search(GROUP, query))[0]).toBe(LINES[line]);
  });

  it("takes no text for syntax", async () => {
    const world = await startWorld(QUIET);
    await world.group(500, 1, "near and far");
    const syntax = fc.array(
      fc.constantFrom('"', "*", " OR ", "NEAR(", "tokens:", "^", "-", "'", "\0", "\ud800", "{", "%"),
      { maxLength: 8 },
    );
    const property = fc.asyncProperty(
      syntax,
      async (parts) => void expect(await world.search(GROUP, `${parts.join("")} far`)).toEqual(["near and far"]),
    );
    await fc.assert(property, { seed: 6, numRuns: 50 });
  });

  it("brings the answer along with its question, and records that share a source", async () => {
    const world = await startWorld(QUIET);
    await world.group(500, 1, "你生日是哪天");
    await world.learn(world.group(500, 2, "十月三号"), { text: "天秤座", sourceIds: ["m1"] });
    expect(await world.search(GROUP, "生日")).toEqual(["你生日是哪天", "十月三号", "天秤座"]);
  });

  it("leaves out what has lapsed or been superseded, unless asked for the past", async () => {
    const world = await startWorld(QUIET);
    await world.learn(world.group(500, 1, "一"), "住在北京", { text: "住院中", validTo: "+1d" });
    const then = world.clock.now() + HOUR;
    await world.skip(2 * DAY);
    await world.learn(world.group(500, 1, "二"), { text: "住在上海", supersedes: "r1" });
    const find = async (more = {}) => (await world.search(GROUP, "住", { ...more, messages: false })).sort().join();
    expect([await find(), await find({ asOf: then }), await find({ past: true })]).toEqual([
      "住在上海",
      "住在北京,住院中",
      "住在上海,住在北京,住院中",
    ]);
  });

  it("finds by meaning with embeddings, within the audience, and by words alone when they fail", async () => {
    const world = await startWorld(QUIET);
    let isDown = false;
    world.model.embedder = () => ({
      endpoint: endpoint("vectors", { maxOutputTokens: 0 }),
      embed: async (texts) =>
        isDown
          ? { status: 500, usage: null, failure: { kind: "broken", problem: verbatim(""), fix: verbatim("") } }
          : { status: 200, usage: null, vectors: texts.map((text) => (/猫|宠物/.test(text) ? [3, 0] : [0, 3])) },
    });
    await world.learn(world.private(2, "一"), "私下养的猫");
    await world.learn(world.group(500, 1, "二"), { text: "有只橘猫", sourceIds: ["m3"], importance: 1 });
    await world.group(500, 3, "小满 聊聊宠物");
    expect(memoryShown(world)).toMatch(/^r2 .*橘猫"$/);
    isDown = true;
    await world.group(500, 3, "小满 聊聊橘子");
    expect([world.qq.texts.length, memoryShown(world)]).toEqual([3, expect.stringContaining("橘猫")]);
    expect((await world.rows("calls")).filter(({ purpose }) => purpose === "embedding")).toHaveLength(4);
  });
});

describe("the snapshot", () => {
  it("recalls a message from before the history, repeats a retrievePlan until it is cleared, and records the ids", async () => {
    const world = await startWorld({ ...QUIET, turn: { historyMessages: 4 } });
    world.model.script = listen;
    for (const words of ["我对花生过敏", ..."一二三四五", "护照在抽屉里", ..."六七八九十"])
      await world.group(500, 1, words);
    await world.pass(3000);
    world.model.next({ ...listen(), retrievePlan: { query: "护照" } }, listen(), { ...listen(), retrievePlan: null });
    const shown = [];
    for (const words of ["小满 花生酱能吃吗", "小满 早", "小满 午", "小满 晚"]) {
      await world.group(500, 2, words);
      shown.push(
        memoryShown(world)
          .match(/过敏|抽屉/g)
          ?.join() ?? "",
      );
    }
    expect(shown).toEqual(["过敏", "抽屉", "抽屉", ""]);
    expect(JSON.parse((await world.rows("turns"))[0].shown).recalled).toContain(1);
  });

  it("keeps to its budget with something of every kind, and marks a deep memory that it cuts", async () => {
    const world = await startWorld();
    const many = ["memory", "impression", "code", "phrase", "commitment", "self"].flatMap((document) =>
      Array.from({ length: 15 }, (_, n) => ({ document, text: `猫${document}${n}${"事".repeat(60)}` })),
    );
    await world.learn(world.private(1, "一"), ...many, { document: "deep", title: "那年", text: "深".repeat(2000) });
    await world.private(1, "猫");
    const lines = memoryShown(world).split("\n");
    expect(estimateTokens(lines.join("\n"))).toBeLessThanOrEqual(4970);
    for (const label of ["印象", "梗", "这里的说法", "约定", "关于你"]) expect(lines.join()).toContain(`[${label}`);
    const card = lines.find((line) => line.includes("那年"));
    expect([card.endsWith("[只是一部分，全文 2000 字]"), estimateTokens(card) <= 600]).toEqual([true, true]);
  });

  it("shows someone's former names only where they used them", async () => {
    const world = await startWorld(QUIET);
    await world.group(500, 1, "一", { name: "旧名" });
    await world.pass(3000);
    await world.group(500, 1, "二", { name: "新名" });
    await world.pass(3000);
    await world.group(500, 1, "小满", { name: "新名" });
    expect(memoryShown(world)).toContain('"新名"、"旧名"');
    await world.group(501, 1, "小满", { name: "新名" });
    expect(world.model.last.prompt).not.toContain("旧名");
  });
});

it("a record is shown where it was learned and to whom it is about, until it is promoted or privacy is open", async () => {
  const world = await startWorld();
  await world.learn(world.private(1, "一"), "记号私");
  await world.learn(world.group(500, 1, "小满"), "记号群", { document: "phrase", text: "记号话" });
  await world.private(2, "二");
  await world.group(501, 1, "三");
  const where = async () => {
    const found = [];
    for (const id of ["qq:private:1", GROUP, "qq:private:2", "qq:group:501", "self"])
      found.push(
        (await world.search(id, "记号"))
          .map((text) => text[2])
          .sort()
          .join(""),
      );
    return found;
  };
  expect(await where()).toEqual(["私群", "群话", "", "", ""]);
  await world.command(async (tx) => setPromoted(tx, await knownRecord(tx, "r1"), 1));
  expect(await where()).toEqual(["私群", "私群话", "私", "私", "私"]);
  await world.engine.updateSettings(settingsWith({ memory: { privacy: "open" } }));
  expect(new Set(await where())).toEqual(new Set(["私群话"]));
});
