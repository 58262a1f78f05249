import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { configSchema } from "../../../config/schema.js";
import { DAY, HOUR, MINUTE, SECOND } from "../../../src/base/clock.js";
import { recordGap } from "../../../src/chat/connectors.js";
import { getConversation, SELF } from "../../../src/chat/conversations.js";
import { fallAsleep } from "../../../src/life/sleep.js";
import { BATCH } from "../../../src/reports/news.js";
import { keepStats, saveStats } from "../../../src/reports/tally.js";
import { say } from "../../simulators/model.js";
import { consoleOf } from "../../support/console.js";
import { endpoint, failing, later, withUsage } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

async function start(settings = {}, more = {}) {
  const world = await startWorld(settings);
  const served = await consoleOf(world, more);
  const points = async (range) => (await served.read("overview/figures", { range })).points;
  return { world, points, ...served };
}

const sleep = (world, wakeAt) =>
  world.command(async (tx) => fallAsleep(tx, await getConversation(tx, SELF), { wakeCondition: "at_time", wakeAt }));

describe("the overview", () => {
  it("says until when the persona sleeps and what waits for that, and wakes it", async () => {
    const { world, read, act } = await start();
    const wakeAt = world.clock.now() + 8 * HOUR;
    await sleep(world, wakeAt);
    await world.private(20001, "在吗");
    await world.private(20001, "睡了？");
    expect(await read("overview/now")).toMatchObject({ sleep: { asleep: true, wakeAt }, pending: 2 });
    expect((await read("overview/pending")).rows).toMatchObject([
      { conversation: "qq:private:20001", title: "用户20001", messages: 2, waitingFor: "sleep" },
    ]);
    expect((await read("queues/depths")).depths[0]).toMatchObject({ kind: "decide", obstacles: { sleep: 1 } });
    expect((await read("queues/work", { state: "timer" })).rows).toMatchObject(
      expect.arrayContaining([expect.objectContaining({ kind: "decide", key: SELF, dueAt: wakeAt })]),
    );
    expect(world.model.calls).toEqual([]);

    expect(await act("overview/wake")).toEqual({ wasAsleep: true });
    expect(world.qq.texts).toEqual(["嗯"]);
    expect(await read("overview/now")).toMatchObject({ sleep: { asleep: false }, pending: 0 });
  });

  it("mutes and unmutes, and starts a consolidation without waiting for it", async () => {
    const { world, read, act } = await start();
    await act("overview/mute");
    expect((await read("overview/now")).muted).toBe(true);
    await act("overview/unmute");
    await world.private(20001, "我养了一只猫");
    world.model.remember = () => later();
    expect(await act("overview/consolidate")).toEqual({ runs: 1 });
    expect(await read("overview/now")).toMatchObject({ muted: false, consolidation: { running: 1 } });
    expect((await read("queues/depths")).depths[1]).toMatchObject({ kind: "consolidate", running: 1 });
    world.model.endpoints = [];
    await expect(act("overview/consolidate")).rejects.toThrow(/409 .*No model/);
  });

  it("shows each connector's fix, alerts, failed turns and gaps", async () => {
    const config = configSchema.parse({ connectors: [{ type: "bilibili", id: "b", acceptRisk: true }] });
    const { world, read } = await start({}, { config: () => config });
    for (let user = 1; user <= 31; user++) {
      world.model.next(failing("broken"));
      await world.private(user, "你好");
    }
    await world.qq.offline();
    await world.command((tx) => recordGap(tx, { conversation: "qq:private:1", from: 1, to: 2 }));
    await world.skip(3 * MINUTE);

    expect(await read("overview/now")).toMatchObject({
      failedTurns: 31,
      connectors: [
        { id: "b", state: "stopped" },
        { id: "qq", state: "offline", problem: "Logged out.", fix: "Log in." },
      ],
    });
    expect((await read("overview/alerts")).rows.map(({ cause }) => cause)).toContain("connector:qq:offline");
    expect((await read("overview/gaps")).rows).toMatchObject([{ title: "用户1", from: 1, to: 2 }]);
    for (const [list, last] of [
      ["overview/failed", { problem: "It was broken.", fix: "Mend it." }],
      ["overview/pending", { turnState: "failed" }],
    ]) {
      const { next } = await read(list);
      expect(await read(list, { cursor: next })).toMatchObject({ rows: [{ title: "用户31", ...last }], next: null });
    }
  });

  it("shows work that broke as failed until its next try", async () => {
    const { world, read } = await start();
    Object.defineProperty(world, "tools", { get: () => expect.unreachable("A bug") });
    await world.private(20001, "你好");
    expect(world.logs.splice(0).filter((entry) => "err" in entry)).toHaveLength(1);
    expect((await read("queues/depths")).depths[0]).toMatchObject({ kind: "decide", failed: 1, due: 0 });
    expect((await read("queues/work", { state: "failed" })).rows).toMatchObject([
      { key: "qq:private:20001", dueAt: world.clock.now() + 30 * SECOND },
    ]);
  });
});

describe("the charts", () => {
  it("keep missing usage and missing prices apart from zero", async () => {
    const { world, read } = await start();
    world.model.endpoints = [endpoint("priced", { prices: { input: 2, cachedInput: 2, output: 10 } })];
    await world.private(1, "有用量");
    world.model.next(withUsage(say("嗯"), null));
    await world.private(2, "没有用量");
    world.model.endpoints = [endpoint("unpriced")];
    await world.private(3, "没有价格");
    world.model.endpoints = [endpoint("refusing")];
    world.model.next(failing("bad_request"));
    await world.private(4, "被拒绝，不计费");

    const { today, spent } = await read("overview/now");
    expect(today).toMatchObject([
      { model: "priced", purpose: "control", calls: 2, tokens: 1000, cost: 0.0028, unobserved: 1, uncosted: 1 },
      { model: "unpriced", tokens: 1000, unobserved: 0, uncosted: 1 },
      { model: "refusing", failed: 1, tokens: 0, unobserved: 0, uncosted: 0 },
    ]);
    expect(spent.tokens).toBe(2000 + today[0].estimatedTokens);
  });

  it("count each model's answers as clean, repaired or unusable, and not a refused call", async () => {
    const { world, points } = await start();
    world.model.endpoints.push(endpoint("spare"));
    world.model.next(say("好"), "{say: ['好']}", "不是 JSON", say("好"), failing("bad_request"), say("好"));
    for (const user of [1, 2, 3, 4]) await world.private(user, "在吗");
    expect((await points("day")).at(-1).uses.map(({ model, answers }) => [model, answers])).toEqual([
      ["main", { clean: 1, repaired: 1, unusable: 1 }],
      ["spare", { clean: 2 }],
    ]);
  });

  it("count a call and a reply once, when they end, though a count was saved meanwhile", async () => {
    const { world, points } = await start();
    const [answer, receipt] = [later(), later<undefined>()];
    world.model.next(answer);
    world.qq.fate = () => receipt;
    await world.private(1, "慢一点");
    await world.pass(4 * SECOND);
    await world.engine.run(saveStats);
    expect((await points("day")).at(-1)).toMatchObject({ heard: 1, uses: [], reply: { median: null } });
    answer.give(say("一", "二"));
    await world.settle();
    await world.engine.run(saveStats);
    receipt.give();
    await world.settle();

    const unsaved = (await points("day")).at(-1);
    // Four seconds is the middle of the bucket from three to five.
    const expected = { heard: 1, said: 2, uses: [{ calls: 1 }], reply: { median: 4 }, call: { median: 4 } };
    expect(unsaved).toMatchObject(expected);
    await world.engine.run(saveStats);
    expect((await points("day")).at(-1)).toEqual(unsaved);
  });

  it("follow the persona's days, outlast expired talk and drop what is older than a month", async () => {
    const { world, points } = await start({ qq: { chattiness: 0 }, memory: { contextDays: 1, dailyAt: null } });
    world.clock.jump(12 * HOUR - MINUTE); // 23:59 in Shanghai
    await world.group(500, 1, "晚安");
    world.clock.jump(2 * MINUTE);
    await world.group(500, 1, "还没睡");
    await world.group(500, 2, "我也是");
    await world.engine.run(saveStats);
    await world.skip(2 * DAY);
    expect(await world.rows("messages")).toEqual([]);
    expect((await points("week")).map(({ heard }) => heard)).toEqual([0, 0, 0, 1, 2, 0, 0]);

    await world.skip(30 * DAY);
    await world.group(500, 1, "好久不见");
    await world.engine.run(saveStats);
    expect(await world.rows("figures")).toHaveLength(4); // this hour, this day, all time and the marks
  });

  it("say that they are behind a backlog, and catch up with it in batches", async () => {
    const { world, read } = await start({ qq: { chattiness: 0 }, memory: { backlog: null } });
    const talk = Array.from({ length: BATCH + 5 }, (_, n) => world.message("group", 500, 1, `第 ${n} 句`));
    await Promise.all(talk.map((message) => world.qq.events.accept(message)));
    expect((await read("overview/figures", { range: "month" })).isBehind).toBe(true);
    const stop = keepStats(world.engine, world.clock, world.log);
    await world.pass(2 * SECOND);
    stop();
    const { points, isBehind } = await read("overview/figures", { range: "month" });
    expect([isBehind, points.length, points.at(-1).heard]).toEqual([false, 30, BATCH + 5]);
  });
});

it("calls the persona by the name of a character that is in force everywhere, and has Set-up say so", async () => {
  const world = await startWorld();
  const { read, context } = await consoleOf(world);
  writeFileSync(join(context.home.folder, "config.yaml"), "{}");
  const shown = async () => [(await read("frame")).name, (await read("setup/settings")).isOutranked];
  world.settings.cast = [{ source: "test", where: "qq", values: { name: "阿青" } }];
  expect(await shown()).toEqual(["小满", false]);
  world.settings.cast = [{ source: "test", values: { name: "阿青" } }];
  expect(await shown()).toEqual(["阿青", true]);
});
