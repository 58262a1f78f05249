import { describe, expect, it } from "vitest";
import { DAY, MINUTE } from "../../../src/base/clock.js";
import { forget } from "../../../src/forget/forget.js";
import { adoptRestored } from "../../../src/forget/restore.js";
import { PROMPT_SLOTS } from "../../../src/model/prompts.js";
import { listen, say } from "../../simulators/model.js";
import { later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

const QUIET = { qq: { chattiness: 0 } };

/** A secret in a group, and all that the persona made of it. */
async function secretSpread() {
  const world = await startWorld(QUIET);
  const other = await world.group(500, 2, "别人的话");
  world.model.next({
    ...say("原来是 plum"),
    observe: "plum 便签",
    nextCheckAt: "+1d",
    note: "问 plum",
    retrievePlan: { query: "plum" },
    identityPlan: { name: "plum 君" },
  });
  const secret = await world.learn(world.group(500, 1, "小满 plum", { name: "阿禾" }), "两人说了 plum", {
    text: "别人的事",
    sourceIds: ["m1"],
  });
  await world.pass(3000);
  expect((await world.dump()).match(/plum/g).length).toBeGreaterThan(12);
  return { world, secret, other };
}

describe("forgetting", () => {
  it.each([
    ["a message", (world, { message }) => world.command((tx) => forget(tx, { message }))],
    ["a person", (world) => world.command((tx) => forget(tx, { person: "qq:1" }))],
    ["by withdrawing", (world, secret) => world.recall(secret)],
    ["oneself", (world) => world.private(1, "/忘记 全部")],
  ])("%s leaves no trace in any table, and consolidates a record's other sources again", async (_, act) => {
    const { world, secret } = await secretSpread();
    await act(world, secret);
    expect(await world.dump()).not.toContain("plum");
    expect((await world.rows("records")).map(({ text }) => text)).toEqual(["别人的事"]);
    expect(await world.hear({ ...secret, fromHistory: true })).toMatchObject({
      status: expect.stringMatching(/duplicate|ignored/),
    });
    await world.consolidate();
    expect(world.model.consolidations.at(-1).prompt).toContain("别人的话");
  });

  it("a conversation takes all of it", async () => {
    const { world } = await secretSpread();
    await world.command((tx) => forget(tx, { conversation: "qq:group:500" }));
    expect(await world.dump()).not.toMatch(/plum|别人的[话事]|阿禾/);
  });

  it("a record takes its earlier versions, and is not learned again", async () => {
    const world = await startWorld(QUIET);
    await world.learn(world.group(500, 1, "一"), "旧的");
    await world.learn(world.group(500, 1, "二"), { text: "新的", supersedes: "r1" });
    expect(await world.command((tx) => forget(tx, { record: 2 }))).toMatchObject({ messages: 0, records: 2 });
    await world.consolidate();
    expect(world.model.consolidations).toHaveLength(2);
  });

  it("discards the patch and the reply of jobs that had been shown it", async () => {
    const world = await startWorld(QUIET);
    const [patch, reply] = [later(), later()];
    await world.group(500, 1, "plum");
    world.model.remember = () => (world.model.consolidations.length === 1 ? patch : undefined);
    world.model.next(reply);
    await world.group(500, 2, "小满 他说了啥");
    await world.consolidate();
    await world.command((tx) => forget(tx, { person: "qq:1" }));
    patch.give({ entries: [{ document: "memory", text: "plum" }] });
    reply.give(say("plum"));
    await world.pass(2000);
    expect(await world.dump()).not.toContain("plum");
    expect(world.qq.texts).toEqual(["嗯"]);
  });

  it("keeps out what a catch-up brings from before, and lets in what is said after", async () => {
    const world = await startWorld();
    await world.pass(MINUTE);
    await world.command((tx) => forget(tx, { person: "qq:1" }));
    expect(await world.group(500, 1, "以前的", { sentAt: world.clock.now() - 5000, fromHistory: true })).toMatchObject({
      status: "ignored",
    });
    expect(await world.private(1, "新的", { sentAt: world.clock.now() - 5000 })).toMatchObject({ status: "pending" });
  });
});

describe("stored prompts", () => {
  const kept = async (world) => (await world.rows("prompts")).map(({ call }) => call);

  it("go from a withdrawn message on, and the earlier ones stay", async () => {
    const world = await startWorld();
    await world.private(1, "早");
    await world.pass(1000);
    const secret = await world.private(1, "plum");
    await world.private(1, "还有");
    expect(await kept(world)).toEqual([1, 2, 3]);
    await world.recall(secret);
    expect(await kept(world)).toEqual([1]);
  });

  it("go with a record that was shown in another conversation", async () => {
    const world = await startWorld(QUIET);
    await world.learn(world.group(500, 1, "一"), "怕 plum");
    await world.pass(1000);
    await world.private(1, "在吗");
    expect(JSON.stringify(await world.rows("prompts"))).toContain("plum");
    await world.command((tx) => forget(tx, { record: 1 }));
    expect(await world.dump()).not.toContain("plum");
  });

  it("go with a person who had only sent a request", async () => {
    const world = await startWorld({ qq: { friendRequests: "persona" } });
    await world.qq.events.request({
      kind: "friend",
      peer: "1",
      speaker: "qq:1",
      comment: "plum",
      key: "k",
      handle: "h",
    });
    await world.pass(2000);
    expect(JSON.stringify(await world.rows("prompts"))).toContain("plum");
    await world.command((tx) => forget(tx, { person: "qq:1" }));
    expect(await world.dump()).not.toContain("plum");
  });

  it.each([
    ["as history", 60, () => ({})],
    ["in a quote", 2, ({ platformId }) => ({ quotes: platformId })],
  ])("go with expired talk that they showed %s, and no others do", async (_, historyMessages, more) => {
    const world = await startWorld({ ...QUIET, memory: { contextDays: 1 }, turn: { historyMessages } });
    const talk = await world.group(500, 1, "plum");
    await world.live(DAY / 2);
    for (const words of "一二三") await world.group(500, 3, words);
    await world.group(500, 2, "小满", more(talk));
    await world.private(2, "在吗");
    expect(JSON.stringify(await world.rows("prompts"))).toContain("plum");
    await world.live(DAY / 2 + MINUTE);
    expect(await world.dump()).not.toContain("plum");
    expect(await world.rows("prompts")).toMatchObject([{ text: expect.stringContaining("在吗") }]);
  });

  it("share their system part, last for promptDays, and at 0 are neither kept nor made", async () => {
    const world = await startWorld({ memory: { dailyAt: null } });
    await world.private(1, "一");
    await world.live(2 * DAY);
    await world.private(2, "二");
    expect([await kept(world), (await world.rows("promptSystems")).length]).toEqual([[1, 2], 1]);
    await world.live(DAY + MINUTE);
    expect(await kept(world)).toEqual([2]);
    await world.restart({ memory: { promptDays: 0 } });
    await world.private(3, "三");
    expect([await kept(world), await world.rows("promptSystems")]).toEqual([[], []]);
  });

  it.skipIf(process.env.TEST_DATABASE_URL)("give up their slot to a later call", async () => {
    const world = await startWorld();
    await world.private(1, "plum");
    await world.engine.run(({ db }) => db.updateTable("calls").set({ id: PROMPT_SLOTS }).execute());
    world.model.next(later());
    await world.private(2, "二");
    expect(await world.rows("prompts")).toMatchObject([
      { call: PROMPT_SLOTS + 1, answer: null, text: expect.not.stringContaining("plum") },
    ]);
  });
});

describe("in their own chat, a person", () => {
  it("sees and forgets what is remembered of them, and nothing of anyone else", async () => {
    const world = await startWorld(QUIET);
    await world.learn(world.private(2, "一"), "别人的秘密");
    await world.learn(world.private(1, "二"), "怕 plum");
    await world.learn(world.group(500, 1, "三"), "爱爬山");
    for (const words of ["/记忆", "/forget r1", "/forget", "/forget R2"]) await world.private(1, words);
    expect(world.qq.texts[2]).toMatch(/^r3 爱爬山\nr2 怕 plum\n/);
    expect((await world.rows("records")).map(({ id }) => id)).toEqual([1, 3]);
    expect(await world.dump()).not.toContain("plum");
  });

  it("who is an owner corrects a belief in any audience, and its old messages carry the correction", async () => {
    const world = await startWorld({ ...QUIET, owners: [9], turn: { historyMessages: 2 } });
    await world.learn(world.group(500, 1, "我住在北京"), "甲住在北京", "甲在北京上班");
    for (const words of "一二三") await world.group(500, 2, words);
    await world.private(1, "/correct r1 住在月球");
    await world.private(9, "/correct 北京 => 南京");
    await world.private(9, "/更正 住在北京 => 甲搬去了南京");
    await world.pass(3000);
    expect(world.qq.texts.slice(1)).toEqual([expect.stringMatching(/r1、r2/), "已更正，现在是 r3。"]);
    await world.group(500, 2, "小满 我住在哪");
    expect(world.model.last.prompt).toMatch(/"我住在北京" \[后来更正为 "甲搬去了南京"\]/);
    expect(world.model.last.prompt).not.toContain("甲住在北京");
  });
});

it("talk among others expires, while what was learned stays and can still be forgotten with its speaker", async () => {
  const world = await startWorld({ ...QUIET, memory: { contextDays: 2 } });
  await world.group(500, 2, "小满 叫到的话");
  await world.learn(world.group(500, 1, "路过的话"), "学到的事");
  await world.live(DAY);
  await world.group(500, 1, "较新的话");
  await world.live(1.5 * DAY);
  expect((await world.search("qq:group:500", "话 事")).sort()).toEqual(
    ["嗯", "学到的事", "小满 叫到的话", "较新的话"].sort(),
  );
  await world.command((tx) => forget(tx, { person: "qq:1" }));
  expect(await world.rows("records")).toEqual([]);
});

it("a restored store answers and sends nothing a second time, and obeys the journal", async () => {
  const world = await startWorld({ pacing: true });
  world.model.next({ ...listen(), nextCheckAt: "+1h" }, { ...listen(), nextCheckAt: "+9d" }, say("还没发的"), later());
  for (const user of [1, 2, 3, 4]) await world.private(user, user === 1 ? "plum" : "在吗");
  const began = world.clock.now();
  await world.crash();
  world.clock.jump(DAY);
  const journal = [
    { at: began + 1, forget: { conversation: "qq:private:1", message: "heard-1", sentAt: began } },
    { at: began + 2, optedOut: true, connector: "qq", peer: "5" },
  ];
  await world.command((tx) => adoptRestored(tx, journal));
  await world.start();
  await world.private(6, "备份之后答过的", { sentAt: world.clock.now() - 2 * MINUTE, fromHistory: true });
  await world.live(2 * DAY);
  expect([world.model.calls.length, world.qq.texts]).toEqual([4, []]);
  expect(await world.status()).toMatchObject({ messages: { pending: 0 }, outbox: { unknown: 1 } });
  expect(await world.dump()).not.toContain("plum");
  expect(await world.rows("conversations")).toContainEqual(expect.objectContaining({ peer: "5", optedOut: 1 }));
  await world.live(7 * DAY);
  expect(world.qq.attempts.map(({ chat }) => chat.peer)).toEqual(["2"]);
});

describe("forgetting also reaches", () => {
  it("what the persona said unasked, and from a note", async () => {
    const world = await startWorld({ qq: { chattiness: 1 } });
    world.model.next({ ...say("plum 啊"), nextCheckAt: "+1m", note: "问 plum" }, say("plum 好了吗"));
    await world.group(500, 1, "我得了 plum");
    await world.live(5 * MINUTE);
    expect(world.qq.texts).toHaveLength(2);
    await world.command((tx) => forget(tx, { person: "qq:1" }));
    expect(await world.dump()).not.toContain("plum");
  });

  it("a record's way back through its sources", async () => {
    const world = await startWorld(QUIET);
    const other = await world.group(500, 2, "哈哈");
    await world.learn(world.group(500, 1, "plum"), "一条", "另一条");
    await world.command((tx) => forget(tx, { record: 1 }));
    await world.recall(other);
    await world.consolidate();
    expect(world.model.consolidations).toHaveLength(1);
  });

  it("a run that had paused on it", async () => {
    const world = await startWorld();
    await world.private(1, "一");
    world.model.remember = () => "坏的";
    await world.consolidate();
    await world.command((tx) => forget(tx, { person: "qq:1" }));
    await world.consolidate();
    expect([await world.rows("runs"), await world.alerts()]).toEqual([[], []]);
  });
});

it("withdrawing chatter costs nobody else their reply, nor the operator a correction", async () => {
  const world = await startWorld({ ...QUIET, owners: [9] });
  const chatter = await world.group(500, 2, "哈哈");
  await world.learn(world.group(500, 1, "住北京"), { text: "住北京", subject: "qq:1" });
  await world.private(9, "/correct r1 住南京");
  const reply = later();
  world.model.next(reply);
  await world.group(500, 1, "小满");
  await world.recall(chatter);
  reply.give({ ...say("在"), diary: "他说哈哈" });
  await world.pass(2000);
  expect(await world.dump()).not.toContain("哈哈");
  expect([world.model.calls.length, world.qq.texts.at(-1)]).toEqual([1, "在"]);
  expect(await world.rows("records")).toMatchObject([{ text: "住南京" }]);
});
