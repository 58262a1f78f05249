import { describe, expect, it } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../../src/base/clock.js";
import { wakeExplicitly } from "../../../src/life/sleep.js";
import { listen, say } from "../../simulators/model.js";
import { startWorld } from "../../support/world.js";

/** Every draw is `luck`, so 0 and 1 give the two ends of each range. */
async function humanWorld(luck, { turn = {}, ...settings } = {}) {
  const world = await startWorld({ owners: ["qq:9"], turn: { tempo: "human", ...turn }, ...settings });
  await world.crash();
  await world.start({ random: () => luck });
  return world;
}

async function secondsToCall(world, user) {
  const from = world.clock.now();
  await world.private(user, `在吗 ${from}`);
  await world.pass(MINUTE);
  return (world.model.last.at - from) / SECOND;
}

describe("at a human tempo", () => {
  it.each([
    [0, [0, 1, 10]],
    [1, [0, 6, 45]],
  ])("notices a new, a going and a cold chat in turn (luck %i)", async (luck, seconds) => {
    const world = await humanWorld(luck);
    const [first, going] = [await secondsToCall(world, 1), await secondsToCall(world, 1)];
    await world.live(HOUR);
    expect([first, going, await secondsToCall(world, 1)]).toEqual(seconds);
  });

  it("is quick for an owner", async () => {
    const world = await humanWorld(1);
    await secondsToCall(world, 9);
    await world.live(HOUR);
    expect(await secondsToCall(world, 9)).toBe(0);
  });

  it("gathers a burst in the wait, through a restart, and never waits over a minute", async () => {
    const world = await humanWorld(1, { turn: { settleMs: 1500 } });
    await secondsToCall(world, 1);
    await world.live(HOUR);
    const from = world.clock.now();
    for (let n = 0; n < 55; n++) {
      await world.private(1, `第${n}句`);
      await (n === 5 ? world.restart() : world.pass(SECOND));
    }
    expect(world.model.calls.slice(1).map(({ at }) => at - from)).toEqual([53 * SECOND]);
    expect(world.model.last.prompt).toMatch(/第0句.*第50句/s);
  });

  it.each([
    [0, 7000],
    [1, 21_000],
  ])("thinks, and then types a few characters a second (luck %i)", async (luck, ms) => {
    const world = await humanWorld(luck, { pacing: true });
    world.model.next(say("一二三四五六七八九十甲乙丙丁戊己庚辛壬癸"));
    await secondsToCall(world, 1);
    expect(world.qq.attempts[0].at - world.model.last.at).toBe(ms);
  });

  it("is minutes late for its timers, its bedtime and its waking, and never early", async () => {
    const world = await humanWorld(0.5, { life: { bedtime: "23:00" } });
    const noon = world.clock.now();
    world.model.next({ ...listen(), nextCheckAt: "+1h" }, listen(), {
      sleepPlan: { action: "sleep", wakeAt: "07:30" },
    });
    await world.private(1, "待会叫我");
    await world.live(21 * HOUR);
    expect(world.model.calls.map(({ at }) => (at - noon) / MINUTE)).toEqual([0, 63, 11 * 60 + 7.5, 19.5 * 60 + 7.5]);
  });

  it.each([
    [["换个话题", "去哪吃", "火锅", "走起"], []],
    [["换个话题", "去哪吃", "火锅"], ["我也在养"]],
    [["我也在养", "我也在养", "我也在养", "我也在养"], ["我也在养"]],
  ])("drops an unasked line if the group moves on while it types: %j", async (lines, sent) => {
    const world = await humanWorld(0, { pacing: true });
    world.model.script = listen;
    world.model.next(say("我也在养"));
    await world.group(500, 1, "最近在养花");
    for (const line of lines) await world.group(500, 2, line);
    await world.pass(MINUTE);
    expect(world.qq.texts).toEqual(sent);
  });
});

describe("at bedtime", () => {
  const SLEEP = { sleepPlan: { action: "sleep", wakeAt: "07:30" } };
  const isAsleep = async (world) => (await world.status()).sleep.asleep;

  /** It has just asked a question when its bedtime comes. */
  async function drowsyWorld(decision = SLEEP) {
    const world = await humanWorld(0, { life: { bedtime: "12:01" } });
    world.model.script = ({ turn }) => (turn === "self" ? decision : undefined);
    await world.private(1, "今天面试了");
    await world.pass(75 * SECOND);
    expect(world.model.selfTurns).toHaveLength(1);
    return world;
  }

  it("finishes a conversation, told that it is about to sleep, and sleeps in the lull", async () => {
    const world = await drowsyWorld();
    await world.restart();
    await secondsToCall(world, 1);
    expect([world.qq.texts.length, await isAsleep(world)]).toEqual([2, false]);
    expect(world.model.last.prompt).toContain("准备去睡了");
    await world.live(3 * MINUTE);
    expect([world.model.selfTurns.length, await isAsleep(world)]).toEqual([1, true]);
  });

  it("cannot be kept up for more than twenty minutes", async () => {
    const world = await drowsyWorld();
    for (let n = 0; n < 21; n++) await secondsToCall(world, 1);
    expect([await isAsleep(world), (await world.status()).messages.pending]).toEqual([true, 1]);
  });

  it("can come by to say good night", async () => {
    const world = await drowsyWorld({ ...SLEEP, visit: ["qq:private:1"] });
    expect([world.qq.texts.length, world.model.last.prompt]).toEqual([2, expect.stringContaining("准备去睡了")]);
  });

  it("skips a nap that the talk has outlasted", async () => {
    const world = await drowsyWorld({ sleepPlan: { action: "sleep", wakeAt: "+2m" } });
    await world.live(HOUR);
    expect([world.model.selfTurns.length, await isAsleep(world)]).toEqual([1, false]);
  });

  it("stays up if the operator wakes it", async () => {
    const world = await drowsyWorld();
    await world.command(wakeExplicitly);
    await world.live(HOUR);
    expect(await isAsleep(world)).toBe(false);
  });
});
