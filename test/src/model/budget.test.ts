import { describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../../src/base/clock.js";
import { capOn, NOTHING } from "../../../src/model/budget.js";
import { say } from "../../simulators/model.js";
import { endpoint, failing, later, withUsage } from "../../support/stand-ins.js";
import { settingsWith, startWorld } from "../../support/world.js";

// Each scripted call uses 1,000 tokens, and reserves about 1,700.

describe("the day's cap", () => {
  it("keeps messages pending, tells the operator once, and lifts at local midnight", async () => {
    const world = await startWorld({ budget: { tokensPerDay: 2900 } });
    for (const user of [1, 2, 3, 4]) await world.private(user, "在吗");
    await world.pass(5 * MINUTE);
    expect(await world.status()).toMatchObject({ messages: { pending: 2 }, turns: { failed: 0 }, waiting: { cap: 2 } });
    expect(world.logs.filter(({ message }) => message.includes("tokensPerDay"))).toHaveLength(1);

    await world.skip(12 * HOUR - 6 * MINUTE); // it began at noon in Shanghai
    expect(world.qq.texts).toHaveLength(2);
    await world.pass(2 * MINUTE);
    expect(world.qq.texts).toHaveLength(4);
    expect(await world.alerts()).toEqual([]);
  });

  it("counts calls in flight, and survives a restart", async () => {
    const world = await startWorld({ budget: { tokensPerDay: 4000 } });
    world.model.script = () => later();
    for (const user of [1, 2, 3, 4]) await world.private(user, "在吗");
    await world.restart();
    await world.pass(2 * MINUTE);
    expect(world.model.calls).toHaveLength(2);
  });

  it("lifts at once when it is raised", async () => {
    const world = await startWorld({ budget: { tokensPerDay: 10 } });
    await world.private(1, "在吗");
    await world.restart({});
    expect(world.qq.texts).toHaveLength(1);
  });

  it("holds in money, with cached input at its own price", async () => {
    const world = await startWorld({ budget: { costPerDay: 2.4, conversationShare: 1 } });
    world.model.endpoints = [endpoint("priced", { prices: { input: 1000, cachedInput: 100, output: 1000 } })];
    world.model.script = () => withUsage(say("好"), { raw: {}, input: 1000, cachedInput: 500, output: 50 });
    for (const user of [1, 2, 3]) await world.private(user, "在吗");
    expect(await world.status()).toMatchObject({
      usage: { calls: 2, today: { cost: 1.2 } },
      alerts: [{ cause: "cap:day" }],
    });
  });

  it("in tokens points to the cap in money, whichever part of it is reached", () => {
    const fixOf = (caps, day, conversation, priority) => {
      const [spend, { budget }] = [(amount) => ({ tokens: amount, cost: amount }), settingsWith({ budget: caps })];
      const spent = { day: spend(day), conversation: spend(conversation) };
      return capOn(budget, spent, { conversation: "c", priority, estimate: spend(1) }).fix;
    };
    for (const reached of [
      [100, 0, "owner"],
      [90, 0, "unprompted"],
      [50, 50, "addressed"],
    ] as const) {
      const { zh, en } = fixOf({ tokensPerDay: 100 }, reached[0], reached[1], reached[2]);
      for (const fix of [zh, en]) expect(fix).toMatch(/budget.tokensPerDay.*budget.costPerDay/);
    }
    expect(fixOf({ costPerDay: 100 }, 100, 0, "owner").en).toBe("Raise budget.costPerDay, or wait for midnight.");
  });

  it("keeps a reserve from calls that nobody asked for", () => {
    const { budget } = settingsWith({ budget: { tokensPerDay: 1000 } });
    const spent = { day: { tokens: 750, cost: 0 }, conversation: NOTHING };
    const ask = (priority) => capOn(budget, spent, { conversation: "c", priority, estimate: { tokens: 100, cost: 0 } });
    expect([ask("unprompted")?.cause, ask("addressed")]).toEqual(["cap:reserve", null]);
  });
});

it("a conversation's share stops it alone, and never an owner", async () => {
  const world = await startWorld({ owners: [9], budget: { tokensPerDay: 20_000, conversationShare: 0.1 } });
  for (const user of [1, 1, 1, 2, 9, 9, 9]) await world.private(user, "在吗");
  expect(world.qq.attempts.filter(({ text }) => text === "嗯").map(({ chat }) => chat.peer)).toEqual([
    "1",
    "1",
    "2",
    "9",
    "9",
    "9",
  ]);
  expect(await world.alerts()).toEqual(["cap:qq:private:1"]);
});

describe("usage", () => {
  it("is kept verbatim; where it is missing it is null, and the estimate stands", async () => {
    const world = await startWorld();
    const raw = { prompt_tokens: 7, vendor: { odd: true } };
    world.model.next(withUsage(say("好"), { raw, input: 7, cachedInput: null, output: 3 }), withUsage(say("好"), null));
    await world.private(1, "一");
    await world.private(2, "二");
    const [given, missing] = await world.rows("calls");
    expect(given).toMatchObject({ purpose: "control", usage: JSON.stringify(raw), tokens: 10 });
    expect(missing.usage).toBeNull();
    expect(missing.tokens).toBeGreaterThan(1000);
    expect((await world.status()).usage).toMatchObject({
      calls: 2,
      unobserved: 1,
      today: { tokens: 10 + missing.tokens },
    });
  });

  it("is nothing for a call that was refused before any work", async () => {
    const world = await startWorld();
    world.model.next(failing("busy"));
    await world.private(1, "一");
    expect((await world.status()).usage).toMatchObject({ calls: 1, today: { tokens: 0 } });
  });
});

describe("one person's cap", () => {
  it("holds their messages for the rest of the hour, and nobody else's, even in the same group", async () => {
    const world = await startWorld({ budget: { turnsPerPersonPerHour: 2 } });
    for (const words of ["小满一", "小满二", "小满刷屏"]) await world.group(500, 1, words);
    await world.private(1, "换个地方");
    await world.group(500, 2, "小满在吗");
    expect(world.model.calls).toHaveLength(3);
    expect(world.model.last.prompt).not.toContain("刷屏");
    expect(await world.alerts()).toEqual(["cap:person:qq:1"]);
    await world.skip(HOUR);
    expect(await world.status()).toMatchObject({ messages: { pending: 0 }, usage: { calls: 5 } });
  });

  it("counts a turn once, however many calls it takes", async () => {
    const world = await startWorld({ budget: { turnsPerPersonPerHour: 1 } });
    world.model.next(failing("busy"));
    await world.private(1, "在吗");
    await world.pass(2000);
    expect(world.qq.texts).toHaveLength(1);
  });
});

it("one speaker's flood leaves half of a group's share to the others", async () => {
  const world = await startWorld({ budget: { tokensPerDay: 40_000, conversationShare: 0.1 } });
  for (const user of [1, 1, 1, 1, 1, 2]) await world.group(500, user, `小满我是${user}`);
  expect(await world.status()).toMatchObject({
    messages: { pending: 3 },
    usage: { calls: 3 },
    alerts: [{ cause: "cap:share:qq:1" }],
  });
  expect(world.model.last.prompt).toContain("我是2");
});
