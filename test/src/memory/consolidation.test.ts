import { describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../src/base/clock.js";
import { correct, knownRecord } from "../../../src/memory/authoring.js";
import { openRuns } from "../../../src/memory/consolidation/runs.js";
import { listen, say } from "../../simulators/model.js";
import { endpoint, failing, later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

const QUIET = { qq: { chattiness: 0 } };
const texts = async (world, state = "active") =>
  (await world.rows("records")).filter((it) => it.state === state).map(({ text }) => text);
const newCount = async (world) => (await world.rows("messages")).filter(({ digest }) => digest === "new").length;
const entry = (more) => ({
  entries: [
    { document: "memory", text: "好的一条" },
    { document: "memory", text: "有问题的一条", ...more },
  ],
});

/** A group with enough talk for several pages. */
async function longTalk(settings = {}) {
  const world = await startWorld({ ...QUIET, ...settings });
  world.model.endpoints = [endpoint("small", { maxInputTokens: 2600 })];
  for (let n = 0; n < 12; n++) await world.group(500, 1, `第${n}段${"话".repeat(200)}`);
  const pages = () =>
    world.model.consolidations.map(({ prompt }) => [...prompt.matchAll(/第(\d+)段/g)].map(([, n]) => Number(n)));
  return { world, pages };
}

describe("a run is opened", () => {
  it("for a handful of lines only once they are three days old", async () => {
    const world = await startWorld(QUIET);
    await world.group(500, 1, "早");
    for (let n = 0; n < 9; n++) await world.group(501, 1, `闲聊${n}`, { chatTitle: "羽毛球群" });
    await world.live(3 * DAY);
    expect(world.model.consolidations.map(({ prompt }) => /这是群聊.*/.exec(prompt)[0])).toEqual([
      '这是群聊 "羽毛球群"。',
    ]);
    await world.live(DAY);
    expect(world.model.consolidations).toHaveLength(2);
  });

  it("daily, by default, once even if the bridge was down at the time, and not when nothing is new", async () => {
    const world = await startWorld();
    await world.private(1, "我养了猫");
    await world.live(15 * HOUR); // until 03:00
    expect(world.model.consolidations).toHaveLength(0);
    world.clock.jump(3 * DAY);
    await world.restart();
    await world.restart();
    await world.live(3 * DAY);
    expect(world.model.consolidations).toHaveLength(1);
  });

  it("by a backlog, unless the turn defers", async () => {
    const world = await startWorld({ ...QUIET, memory: { backlog: 40 } });
    for (let n = 0; n < 40; n++) await world.group(500, 1, `闲聊${n}`);
    world.model.next({ ...listen(), consolidationPlan: { action: "defer" } });
    await world.group(500, 2, "小满");
    expect(world.model.consolidations).toEqual([]);
    await world.group(500, 2, "小满");
    expect(world.model.consolidations).toHaveLength(1);
  });

  it.each([
    [2, undefined, ["乙"]],
    [2, ["qq:1"], ["乙"]],
    [9, ["qq:1"], ["甲"]],
    [9, [], []],
  ])("by the plan of %i's turn for %j, within its authority", async (user, targetPersonIds, expected) => {
    const world = await startWorld({ owners: [9] });
    await world.private(1, "甲");
    world.model.next({ ...listen(), consolidationPlan: { action: "run", targetPersonIds } });
    await world.private(user, "乙");
    expect(world.model.consolidations.map(({ prompt }) => /"([甲乙])"/.exec(prompt)[1])).toEqual(expected);
  });

  it.each([
    ["ends", { entries: [] }],
    ["fails", "坏的"],
  ])("by sleep, and wakes the persona once it %s", async (_, answer) => {
    const world = await startWorld({ owners: [9] });
    const patch = later();
    world.model.remember = () => patch;
    world.model.next({ say: [], sleepPlan: { action: "sleep", wakeCondition: "consolidation_complete" } });
    await world.private(9, "去整理吧");
    await world.pass(MINUTE);
    expect((await world.status()).sleep.asleep).toBe(true);
    patch.give(answer);
    await world.settle();
    expect(world.model.selfTurns).toHaveLength(1);
  });
});

describe("a run", () => {
  it("reads every message once, in pages, and leaves later arrivals alone, while replies go on", async () => {
    const { world, pages } = await longTalk();
    const first = later();
    world.model.remember = () => first;
    await world.consolidate();
    await world.group(500, 2, "小满 第99段");
    expect(world.qq.texts).toEqual(["嗯"]);
    first.give({ entries: [] });
    await world.settle();
    expect(pages().length).toBeGreaterThan(2);
    expect(pages().flat()).toEqual([...Array(12).keys()]);
    expect(await newCount(world)).toBe(2);
  });

  it("pauses at a malformed page, tells the operator, and resumes with that page alone", async () => {
    const { world, pages } = await longTalk();
    world.model.remember = () =>
      pages().length === 2 ? "坏的" : { entries: [{ document: "memory", text: `记${pages().length}` }] };
    await world.consolidate();
    await world.restart();
    await world.pass(MINUTE);
    expect([await texts(world), await world.alerts()]).toEqual([["记1"], ["consolidation"]]);
    await world.consolidate();
    expect(pages()[2]).toEqual(pages()[1]);
    expect([pages().toSpliced(1, 1).flat(), await world.alerts()]).toEqual([[...Array(12).keys()], []]);
  });

  it("pauses when its segment's calls are used, however often the model asks for context", async () => {
    const { world } = await longTalk({ memory: { callsPerSegment: 2 } });
    await world.command((tx) => openRuns(tx, null, "unprompted"));
    await world.live(HOUR);
    expect(await world.status()).toMatchObject({ usage: { calls: 2 }, consolidation: { paused: 1 } });
  });

  it("repeats only the call that a crash cut off", async () => {
    const { world, pages } = await longTalk();
    world.model.remember = () => (pages().length === 2 ? later() : undefined);
    await world.consolidate();
    await world.restart();
    expect(pages().toSpliced(1, 1).flat()).toEqual([...Array(12).keys()]);
  });

  it("passes over a page that moderation refuses", async () => {
    const { world, pages } = await longTalk();
    world.model.remember = () => (pages().length === 1 ? failing("moderation") : undefined);
    await world.consolidate();
    expect([pages().flat().length, await newCount(world)]).toEqual([12, 0]);
  });

  it("reads older records by the cursor that it was offered, and may then supersede one", async () => {
    const world = await startWorld(QUIET);
    await world.learn(
      world.group(500, 1, "开头"),
      ...Array.from({ length: 40 }, (_, n) => `旧事${n}${"详".repeat(80)}`),
    );
    await world.group(500, 1, "变了");
    world.model.remember = ({ prompt }) => {
      const cursor = /"cursor":"(\d+)"/.exec(prompt)?.[1];
      return prompt.includes("\nr1 ")
        ? { entries: [{ document: "memory", text: "新事", supersedes: "r1" }] }
        : { readContext: { cursor } };
    };
    await world.consolidate();
    expect(world.model.consolidations.length).toBeGreaterThan(2);
    expect(await texts(world, "superseded")).toEqual([expect.stringContaining("旧事0")]);
  });

  it.each([
    [{ observations: [{ category: "重复", detail: "旁人的提醒" }] }, true],
    [failing("broken"), false],
  ])("asks the assistant once if that is on, and goes on whatever it says", async (advice, isShown) => {
    const world = await startWorld({ memory: { assistant: true } });
    await world.private(1, "我养了猫");
    world.model.remember = ({ purpose }) => (purpose === "memory_assistant" ? advice : undefined);
    await world.consolidate();
    const [first, second] = world.model.consolidations;
    expect([first.purpose, second.purpose, second.prompt.includes("旁人的提醒"), await newCount(world)]).toEqual([
      "memory_assistant",
      "consolidation",
      isShown,
      0,
    ]);
  });
});

describe("a patch", () => {
  it.each([
    ["cites another conversation's message", { sourceIds: ["m1"] }],
    ["cites a message that does not exist", { sourceIds: ["m3", "m99"] }],
    ["cites another audience's record", { sourceIds: ["r1"] }],
    ["supersedes another audience's record", { supersedes: "r1" }],
    ["is about someone who did not speak in its sources", { subject: "qq:2", sourceIds: ["m3"] }],
    ["names an outsider", { document: "alias", about: ["qq:77"], sourceIds: ["m3"] }],
    ["has no such document", { document: "password" }],
  ])("with an entry that %s loses that alone, and counts it", async (_, more) => {
    const world = await startWorld(QUIET);
    await world.learn(world.private(1, "私下"), "私下的事");
    await world.group(500, 1, "甲说");
    await world.group(500, 2, "乙说");
    world.model.remember = () => entry(more);
    await world.consolidate();
    expect([await texts(world), await newCount(world)]).toEqual([["私下的事", "好的一条"], 0]);
    expect((await world.status()).consolidation.droppedEntries).toBe(1);
  });

  it("defaults its sources to the page, and its subject to a sole speaker", async () => {
    const world = await startWorld(QUIET);
    await world.group(500, 1, "甲说");
    await world.learn(world.group(500, 2, "乙说"), "两人的", {
      text: "乙的",
      sourceIds: ["m2"],
      validTo: "2026-03-05",
      kind: "瞎写",
    });
    expect(await world.rows("records")).toMatchObject([
      { subject: null },
      { subject: "qq:2", kind: null, validTo: Date.parse("2026-03-05T15:59:59Z") },
    ]);
    expect(await world.rows("recordSources")).toHaveLength(3);
  });

  it("learns a phrase from others, and never from the persona's own lines", async () => {
    const world = await startWorld();
    world.model.next(say("绝绝子"));
    const phrase = (title, more = {}) => ({ document: "phrase", title, text: "好", ...more });
    await world.learn(
      world.group(500, 1, "小满 这波稳了"),
      phrase("绝绝子"),
      phrase("稳了", { text: "没问题" }),
      phrase("别的", { sourceIds: ["m2"] }),
    );
    expect((await world.rows("records")).map(({ title }) => title)).toEqual(["稳了"]);
  });

  it("cannot undo the operator's word, and moves an axis only a step", async () => {
    const world = await startWorld();
    await world.learn(world.private(1, "住哪"), "住在北京");
    await world.command(async (tx) => correct(tx, await knownRecord(tx, "r1"), { text: "住在南京" }));
    await world.private(1, "再说");
    world.model.remember = () => ({
      axes: { warmth: 1 },
      entries: [
        { document: "memory", text: "住在北京" },
        { document: "memory", text: "住在东京", supersedes: "r2" },
      ],
    });
    await world.consolidate();
    await world.private(2, "你好");
    expect(await texts(world)).toEqual(["住在南京"]);
    expect(world.model.last.prompt).toContain("热情 0.1");
  });

  it("promotes or merges observations, which are deduplicated, and archives the rest", async () => {
    const world = await startWorld();
    world.model.next({ ...listen(), observe: ["怕狗", "怕狗", "被狗咬过"] }, { ...listen(), observe: "今天下雨" });
    await world.private(1, "别提狗");
    await world.learn(world.private(1, "下雨了"), { text: "被咬过所以怕狗", sourceIds: ["r1", "r2"] });
    expect([await texts(world), await texts(world, "retired")]).toEqual([
      ["被咬过所以怕狗"],
      ["怕狗", "被狗咬过", "今天下雨"],
    ]);
    expect((await world.rows("records")).at(-1).subject).toBe("qq:1");
  });
});

it("a page that failed is set aside at the daily time, and paid for again only on the operator's word", async () => {
  const { world, pages } = await longTalk();
  world.model.remember = ({ prompt }) => (prompt.includes("第0段") ? "坏的" : undefined);
  await world.live(4 * DAY);
  expect([pages().flat(), await world.alerts()]).toEqual([[...Array(12).keys()], ["consolidation:aside"]]);
  world.model.remember = () => undefined;
  await world.consolidate();
  expect([pages().at(-1), await world.alerts()]).toEqual([pages()[0], []]);
});
