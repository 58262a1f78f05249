import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { journalIn, readJournal } from "../../../../ops/home/journal.js";
import { DAY, HOUR, MINUTE, SECOND } from "../../../../src/base/clock.js";
import { verbatim } from "../../../../src/base/text.js";
import { forget } from "../../../../src/forget/forget.js";
import { adoptRestored } from "../../../../src/forget/restore.js";
import { waitingDrafts } from "../../../../src/outbox/drafts.js";
import { storedJournal } from "../../../../src/store/journal.js";
import { say } from "../../../simulators/model.js";
import { onEachDatabase } from "../../../support/databases.js";
import { later } from "../../../support/stand-ins.js";
import { order, ownedWorld, saidIn } from "../reins/owner.js";

const agree = (...entries) => ({ say: ["好"], remind: entries.map((it) => ({ at: "+20m", text: "该关火了", ...it })) });
const LATE = expect.stringMatching(/^该关火了（提醒晚了，原定 \d\d-\d\d \d\d:\d\d）$/);
const CALM = { memory: { dailyAt: null } };

/** qq:1 has asked, in private or in group 500. */
async function asked(where, settings = {}, ...entries) {
  const world = await ownedWorld({ ...CALM, ...settings });
  world.model.next(agree(...(entries.length > 0 ? entries : [{}])));
  const heard = await (where === 1 ? world.private(1, "提醒我") : world.group(500, 1, "小满提醒我"));
  return Object.assign(world, { heard });
}

describe("when it is due", () => {
  onEachDatabase(() => {
    it("each goes once, cleaned, with a mention and no call, and is then history", async () => {
      const world = await asked(500, {}, { text: "小满：**该关火了**" }, { at: "+30m", text: "拿快递" });
      await world.live(20 * MINUTE - SECOND);
      expect(saidIn(world, 500)).toEqual(["好"]);
      await world.live(HOUR);
      expect(world.qq.attempts.slice(1)).toMatchObject([{ text: "该关火了", mentions: ["qq:1"] }, { text: "拿快递" }]);
      expect([world.model.calls.length, await world.rows("reminders")]).toEqual([1, []]);
      await world.group(500, 2, "小满");
      expect(world.model.last.prompt).toMatch(/你: .*该关火了/);
    });
  });

  it("a crash at any step neither loses nor repeats it", async () => {
    for (let fuse = 0; fuse < 8; fuse++) {
      const world = await asked(1, {}, { at: "+2s" });
      world.fuse = fuse;
      await world.pass(3000);
      world.fuse = Number.POSITIVE_INFINITY;
      await world.restart();
      await world.live(10 * MINUTE);
      const tried = (await world.rows("bubbles")).filter(({ kind, tries }) => kind === "promised" && tries > 0);
      expect([tried.length, saidIn(world, 1).length <= 2]).toEqual([1, true]);
      await world.end();
    }
  });

  it("sleep, mute, opting out, takeover, a cap and proactive: false do not hold it", async () => {
    const world = await asked(1, { qq: { proactive: false }, budget: { turnsPerPersonPerHour: 1 } });
    await world.private(1, "/别找我");
    await order(world, "/mute");
    world.model.next({ ...say("晚安"), sleepPlan: { action: "sleep", wakeCondition: "explicit_wake" } });
    await world.private(9, "睡吧");
    await world.engine.run(({ db, now }) =>
      db
        .updateTable("conversations")
        .set({ takenOverUntil: now + DAY })
        .execute(),
    );
    await world.live(21 * MINUTE);
    expect([(await world.status()).sleep.asleep, saidIn(world, 1).at(-1)]).toEqual([true, "该关火了"]);
  });

  it.each([
    ["/quiet 500 1h", "/status"],
    ["/block 1", "/unblock 1"],
  ])("%s delays a single one, and skips a repeating one", async (hold, lift) => {
    const world = await asked(500, {}, {}, { text: "吃药", every: "day" });
    await order(world, hold);
    await world.live(HOUR - MINUTE);
    expect(saidIn(world, 500)).toEqual(["好"]);
    await order(world, lift);
    await world.live(DAY);
    expect(saidIn(world, 500)).toEqual(["好", LATE, "吃药"]);
  });

  it("a block also stops one that already waits in the outbox", async () => {
    const world = await asked(500);
    const slot = world.clock.now() + 22 * MINUTE;
    world.qq.takeSlot = ({ kind }) => (kind === "group" && world.clock.now() < slot ? slot : null);
    await world.live(21 * MINUTE);
    await order(world, "/block 1");
    await world.live(10 * MINUTE);
    expect(saidIn(world, 500)).toEqual(["好"]);
    await order(world, "/unblock 1");
    await world.live(2 * MINUTE);
    expect(saidIn(world, 500)).toEqual(["好", LATE]);
  });

  it("the filter makes it a draft, once", async () => {
    const world = await asked(1);
    const wordFilter = { find: (texts) => (texts.join().includes("关火") ? "关火" : null) };
    await world.engine.updateSettings({ ...world.settings, wordFilter });
    await world.live(HOUR);
    expect([saidIn(world, 1), await world.engine.run(waitingDrafts)]).toMatchObject([["好"], [{ text: "该关火了" }]]);
  });

  it("after days offline each goes once, and says that it is late", async () => {
    const world = await asked(1, {}, {}, { at: "+30m", every: "day" });
    await world.qq.offline();
    await world.live(3 * DAY);
    await world.qq.online();
    await world.pass(2000);
    expect(saidIn(world, 1)).toEqual(["好", LATE, LATE]);
    await world.live(HOUR);
    expect(saidIn(world, 1).slice(3)).toEqual(["该关火了"]);
  });

  it("it outlives a bubble that the platform kept turning away", async () => {
    const world = await asked(1);
    world.qq.fate = () => ({ kind: "not_sent", reason: verbatim("busy") });
    await world.live(30 * MINUTE);
    const before = world.qq.attempts.length;
    world.qq.fate = () => undefined;
    await world.live(3 * HOUR);
    expect(saidIn(world, 1).slice(before)).toEqual([LATE]);
  });

  it("it counts from the message, and overtakes a reply that is being typed", async () => {
    const world = await ownedWorld({ ...CALM, pacing: true });
    const answer = later();
    world.model.next(answer, say("一".repeat(200)));
    const { sentAt } = await world.private(1, "一分钟后提醒我");
    await world.pass(20 * SECOND);
    answer.give(agree({ at: "+1m" }));
    await world.pass(39 * SECOND);
    await world.private(1, "讲个故事");
    await world.pass(MINUTE);
    expect(world.qq.attempts).toMatchObject([{ text: "好" }, { text: "该关火了", at: sentAt + MINUTE }, {}]);
  });
});

it("a request that is caught up late counts from when it was written", async () => {
  const world = await ownedWorld(CALM);
  await world.skip(HOUR);
  world.model.next(agree({}));
  await world.private(1, "二十分钟后提醒我", { fromHistory: true, sentAt: world.clock.now() - 15 * MINUTE });
  await world.live(6 * MINUTE);
  expect(saidIn(world, 1)).toEqual(["好", "该关火了"]);
});

describe("the reply that agrees", () => {
  it.each([
    ["/send 1", ["好", LATE]],
    ["/send 1 行", ["行", LATE]],
    ["/drop 1", []],
    ["/status", []],
  ])("as a draft, starts it only by being sent: %s", async (command, said) => {
    const world = await asked(500, { trial: ["qq:group:500"] });
    await world.engine.updateSettings({ ...world.settings, trial: false });
    await world.live(HOUR);
    await order(world, command);
    await world.live(3 * DAY);
    expect([saidIn(world, 500), await world.rows("reminders")]).toEqual([said, []]);
  });

  it("takes it along if it goes unsaid, so the next turn makes no second", async () => {
    const world = await asked(1, { pacing: true });
    world.model.next(agree({ text: "关火啦" }));
    await world.private(1, "谢谢");
    await world.live(HOUR);
    expect(saidIn(world, 1)).toEqual(["好", "关火啦"]);
  });
});

describe("a refusal", () => {
  const many = Array.from({ length: 11 }, (_, n) => ({ text: `事 ${n}` }));

  it.each([
    ["at 看不懂", {}, [{ at: "明天" }]],
    ["已经过了", {}, [{ at: "2020-01-01T09:00" }]],
    ["every 只能是", {}, [{ every: "hour" }]],
    ["for 必须是", {}, [{ for: "m99" }]],
    ["text 应是", {}, [{ text: "NO_REPLY" }]],
    ["第 11 项：每人在这里最多 10 个", {}, many],
    ["这里定不了", { reminders: false }, [{}]],
  ])("holds the words, and tells one more call why: %s", async (why, settings, entries) => {
    const world = await asked(1, settings, ...entries);
    expect([saidIn(world, 1), await world.rows("reminders")]).toEqual([["嗯"], []]);
    expect(world.model.calls.map(({ prompt }) => prompt.includes(why))).toEqual([false, true]);
    expect(world.model.calls[0].prompt.includes('"remind"')).toBe(settings.reminders !== false);
    expect(await world.rows("turns")).toHaveLength(1);
  });

  it("is all that there can be where only replies can be sent", async () => {
    const world = await ownedWorld(CALM);
    world.model.next(agree({}));
    const window = { handle: "h", closesAt: world.clock.now() + HOUR, maxBubbles: 5 };
    await world.private(1, "提醒我", { limits: { needsWindow: true }, window });
    expect([saidIn(world, 1), world.model.calls[0].prompt.includes("remind")]).toEqual([["嗯"], false]);
  });

  it("survives a crash, and a corrected answer stands", async () => {
    const world = await ownedWorld(CALM);
    world.model.next(agree({ at: "明天" }), later(), agree({}));
    await world.private(1, "提醒我");
    await world.restart();
    await world.live(HOUR);
    expect([saidIn(world, 1), world.model.last.prompt.includes("at 看不懂")]).toEqual([["好", "该关火了"], true]);
  });

  it("given twice fails the turn, with nothing said", async () => {
    const world = await ownedWorld(CALM);
    world.model.script = () => agree({ at: "明天" });
    await world.private(1, "提醒我");
    await world.live(HOUR);
    expect([saidIn(world, 1), world.model.calls.length]).toEqual([[], 2]);
    expect(await world.status()).toMatchObject({ turns: { failed: 1 }, messages: { pending: 1 } });
  });
});

describe("whose it is", () => {
  it("with two speakers it must be said", async () => {
    const world = await ownedWorld({ ...CALM, turn: { settleMs: 1000 } });
    world.model.next(agree({}), agree({ for: "m1" }));
    await world.group(500, 1, "小满提醒我");
    await world.group(500, 2, "小满在吗");
    await world.live(HOUR);
    expect(world.qq.attempts).toMatchObject([{ text: "好" }, { text: "该关火了", mentions: ["qq:1"] }]);
    expect(world.model.calls).toHaveLength(2);
  });

  it("a turn sees and cancels only its speaker's, in that chat", async () => {
    const world = await asked(500);
    world.model.next(agree({ text: "去看医生" }));
    await world.private(1, "提醒我");
    world.model.next({ say: ["取消了"], cancelReminders: ["t1"] });
    await world.group(500, 2, "小满取消 t1");
    expect(world.model.calls.at(-2).prompt).not.toContain("该关火了");
    world.model.next({ say: ["都取消了"], cancelReminders: ["t1", "t2"] }, { say: ["行"], cancelReminders: "t1" });
    await world.group(500, 1, "小满取消");
    expect(world.model.last.prompt).toMatch(/t1 .* qq:1 "该关火了"/);
    expect(world.model.last.prompt).not.toContain("医生");
    await world.live(HOUR);
    expect([saidIn(world, 500), saidIn(world, 1)]).toEqual([
      ["好", "嗯", "行"],
      ["好", "去看医生"],
    ]);
  });

  it("it ends when its person leaves the group", async () => {
    const world = await asked(500, {}, { every: "day" });
    await world.notice(500, 2, "left");
    await world.notice(600, 1, "left");
    await world.live(HOUR);
    await world.notice(500, 1, "left");
    await world.live(DAY);
    expect(saidIn(world, 500)).toEqual(["好", "该关火了"]);
  });

  it("/提醒 lists and cancels one's own, with no call", async () => {
    const world = await asked(500, {}, { every: ["mon", "fri"] });
    for (const user of [2, 1]) for (const command of ["/提醒", "/提醒 取消 t1"]) await world.private(user, command);
    expect(saidIn(world, 2)).toEqual([expect.stringContaining("你没有提醒"), expect.stringContaining("没有这个")]);
    expect(saidIn(world, 1)).toEqual([expect.stringMatching(/^t1 .* 每周一、五 \[.*\] 该关火了\n/), "已取消 t1。"]);
    expect([world.model.calls.length, await world.rows("reminders")]).toEqual([1, []]);
  });
});

describe("forgetting", () => {
  onEachDatabase(() => {
    it.each([
      ["its message", (world) => world.recall(world.heard)],
      ["its person", (world) => world.engine.run((tx) => forget(tx, { person: "qq:1" }))],
      ["its chat", (world) => world.engine.run((tx) => forget(tx, { conversation: "qq:group:500" }))],
    ])("%s takes it, with what was sent and listed", async (_, erase) => {
      const world = await asked(500, {}, {}, { at: "+30m", every: "day" });
      await world.private(1, "/提醒");
      await world.live(HOUR);
      expect(saidIn(world, 500)).toHaveLength(3);
      await erase(world);
      await world.live(10 * MINUTE);
      expect(await world.dump()).not.toContain("关火");
    });
  });

  it("another's line takes only one that repeats it", async () => {
    const world = await ownedWorld(CALM);
    const line = await world.group(500, 2, "周六在老地方碰头");
    world.model.next(agree({}, { text: "去老地方碰头" }));
    await world.group(500, 1, "小满提醒我");
    await world.recall(line);
    await world.live(HOUR);
    expect(saidIn(world, 500)).toEqual(["好", "该关火了"]);
  });

  it("a restore does not bring back one that was cancelled since", async () => {
    const entries = [{ every: "day" }, { text: "开会" }];
    const replaced = await asked(1, {}, ...entries);
    await replaced.private(1, "/提醒 取消 t1");
    const journal = await storedJournal(replaced.store);
    const folder = mkdtempSync(join(tmpdir(), "journal-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    journalIn(folder)(journal);
    const world = await asked(1, {}, ...entries);
    await world.command((tx) => adoptRestored(tx, readJournal(folder)));
    await world.restart();
    await world.live(HOUR);
    expect([saidIn(world, 1), await storedJournal(world.store)]).toEqual([["好", "开会"], journal]);
  });

  it("a restore drops what may have been sent, and keeps what is to come", async () => {
    const world = await asked(1, {}, {}, { text: "吃药", every: "day" }, { at: "+2h", text: "开会" });
    await world.crash();
    world.clock.jump(HOUR);
    await world.command((tx) => adoptRestored(tx, []));
    await world.start();
    await world.live(DAY);
    expect(saidIn(world, 1)).toEqual(["好", "开会", "吃药"]);
  });
});
