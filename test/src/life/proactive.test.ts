import { describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../src/base/clock.js";
import { setMuted } from "../../../src/outbox/proactive.js";
import { listen, say } from "../../simulators/model.js";
import { later } from "../../support/stand-ins.js";
import { settingsWith, startWorld } from "../../support/world.js";

const mute = (world, isMuted = true) => world.command((tx) => setMuted(tx, isMuted));

async function followingUp(settings = {}, nextCheckAt = "+1h") {
  const world = await startWorld(settings);
  world.model.next({ ...listen(), nextCheckAt });
  await world.private(1, "回头聊");
  return world;
}

describe("mute", () => {
  it("holds a timer until unmute, and leaves replies alone", async () => {
    const world = await followingUp();
    await mute(world);
    await world.restart();
    await world.live(DAY);
    await world.private(2, "在吗");
    expect(world.qq.attempts.map(({ chat }) => chat.peer)).toEqual(["2"]);
    await mute(world, false);
    await world.live(DAY);
    expect(world.qq.attempts.map(({ chat }) => chat.peer)).toEqual(["2", "1"]);
  });

  it("aborts a proactive call in flight, and no other", async () => {
    const world = await followingUp();
    world.model.script = () => later();
    await world.live(HOUR + 1000);
    await world.private(2, "在吗");
    await mute(world);
    await mute(world, false);
    await world.pass(MINUTE);
    expect(world.model.calls.slice(1).map(({ signal }) => signal.aborted)).toEqual([true, false]);
  });

  it("cancels proactive bubbles for good", async () => {
    const world = await followingUp({ pacing: true });
    world.model.next(say("一", "长".repeat(40)));
    await world.live(HOUR + 1000);
    await mute(world);
    await mute(world, false);
    await world.pass(MINUTE);
    expect(world.qq.texts).toEqual(["一"]);
  });
});

describe("writing first", () => {
  it.each([
    ["the connector forbids it", { qq: { proactive: false } }],
    ["the person is blocked", { blocked: [1] }],
  ])("does not happen where %s, even if that changes while it types", async (_, settings) => {
    const world = await followingUp({ pacing: true });
    world.model.next({ ...say("长".repeat(40)), nextCheckAt: "+1h" });
    await world.live(HOUR + 1000);
    await world.engine.updateSettings(settingsWith(settings));
    await world.live(DAY);
    expect([world.qq.texts, world.model.calls.length]).toEqual([[], 2]);
  });

  it("waits for the quiet hours to end, while replies do not", async () => {
    const world = await followingUp({ life: { quietHours: "23:00 ～ 8:00" } }, "23:30");
    await world.live(13 * HOUR);
    await world.private(2, "还醒着吗");
    await world.live(DAY);
    expect(world.qq.attempts.map(({ at }) => new Date(at).toISOString().slice(11, 16))).toEqual(["17:00", "00:00"]);
  });

  it("is told how often it went unanswered, until an answer comes", async () => {
    const world = await followingUp();
    world.model.script = () => ({ ...say("在吗", "人呢"), nextCheckAt: "+1d" });
    await world.live(2 * DAY + 2 * HOUR);
    expect(world.model.last.prompt).toContain("主动开口 2 次");
    await world.private(1, "来了");
    expect(world.model.last.prompt).not.toContain("主动开口");
  });
});

it("pokes are no messages, merge into one turn, and end a wait that listens", async () => {
  const world = await startWorld({ turn: { settleMs: 1000 } });
  const poke = () => world.notice(null, 1, "poke", { speaker: { id: "qq:1", name: "老\u202e周" } });
  world.model.next(say("干嘛"), { replyPlan: { action: "wait", recheckOn: ["new_message"] } });
  await Promise.all([poke(), poke(), poke()]);
  await world.pass(5000);
  expect([world.model.calls.length, (await world.status()).messages.accepted]).toEqual([1, 0]);
  expect(world.model.last.prompt).toMatch(/戳了戳你.*# 新消息\n[\d :-]+\n→ m1 qq:1 "老周": \[戳了戳\] @你$/s);
  await world.private(1, "没事");
  await world.pass(5000);
  await poke();
  await world.pass(5000);
  expect(world.qq.texts).toEqual(["干嘛", "嗯"]);
});

describe("another bot", () => {
  /** Answers each reply after `delay`, until one does not come. */
  async function guard(world, delay, most) {
    for (let heard = -1; heard < world.qq.texts.length && world.qq.texts.length < most; await world.live(delay)) {
      heard = world.qq.texts.length;
      await world.group(500, 7, `小满你说呢 ${heard}`);
    }
    return world.qq.texts.length;
  }
  const roomy = { tokensPerDay: null, turnsPerPersonPerHour: 1000 };

  it.each([
    [1000, 31],
    [10 * MINUTE, 120],
  ])("that answers in %i ms is let go after %i replies, and a person need only write again", async (delay, replies) => {
    const world = await startWorld({ budget: roomy });
    expect(await guard(world, delay, 200)).toBe(replies);
    expect(await world.alerts()).toEqual(["cap:rally:qq:7"]);
    await world.live(HOUR);
    expect([world.qq.texts.length, (await world.status()).messages.pending]).toEqual([replies, 0]);
    await world.group(500, 7, "小满？");
    expect(world.qq.texts).toHaveLength(replies + 1);
  });

  it("is not guarded against when the cap per person is lifted", async () => {
    expect(await guard(await startWorld({ budget: { ...roomy, turnsPerPersonPerHour: null } }), 1000, 40)).toBe(40);
  });
});
