import { describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../../src/base/clock.js";
import { retryTurns } from "../../../src/turn/retry.js";
import { say } from "../../simulators/model.js";
import { endpoint, failing, later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

const called = (world) => world.model.calls.map((call) => call.endpoint.name);

describe("a call that may have been billed", () => {
  it.each([
    ["a timeout", failing("broken")],
    ["a malformed answer", "系统繁忙"],
  ])("is not repeated after %s, even by a restart", async (_, answer) => {
    const world = await startWorld();
    world.model.next(answer);
    await world.private(1, "在吗");
    await world.restart();
    await world.skip(HOUR);
    expect(world.qq.texts).toEqual([]);
    expect(await world.status()).toMatchObject({ messages: { pending: 1 }, turns: { failed: 1 }, usage: { calls: 1 } });
  });

  it("leaves its messages for the next message's turn", async () => {
    const world = await startWorld();
    world.model.next(failing("broken"));
    await world.private(1, "第一句");
    await world.private(1, "第二句");
    expect(world.model.last.prompt).toMatch(/→ .*第一句"\n→ .*第二句/);
    expect(await world.status()).toMatchObject({ messages: { pending: 0 }, turns: { failed: 0 } });
  });

  it("does not overlook a message that came while it failed", async () => {
    const world = await startWorld();
    const answer = later();
    world.model.next(answer);
    await world.private(1, "第一句");
    await world.private(1, "第二句");
    answer.give(failing("broken"));
    await world.settle();
    expect(world.qq.texts).toHaveLength(1);
  });

  it("is repeated on the operator's word", async () => {
    const world = await startWorld();
    world.model.next(failing("broken"), failing("broken"));
    await world.private(1, "在吗");
    await world.private(2, "在吗");
    await expect(world.command((tx) => retryTurns(tx, 99))).rejects.toThrow("not a failed turn");
    expect(await world.command((tx) => retryTurns(tx, 2))).toBe(1);
    expect(world.qq.attempts.map(({ chat }) => chat.peer)).toEqual(["2"]);
  });

  it("goes to each fallback, then uses the paid retries, and no more", async () => {
    const world = await startWorld({ paidRetries: 2 });
    world.model.endpoints.push(endpoint("spare"));
    world.model.script = () => failing("broken");
    await world.private(1, "在吗");
    expect(called(world)).toEqual(["main", "spare", "main", "main"]);
    expect((await world.status()).turns.failed).toBe(1);
  });

  it("is repeated three times at most when crashes cut it off", async () => {
    const world = await startWorld();
    world.model.script = () => later();
    await world.private(1, "在吗");
    for (let n = 0; n < 6; n++) await world.restart();
    expect(await world.status()).toMatchObject({
      messages: { pending: 1 },
      turns: { failed: 1 },
      usage: { calls: 4, unobserved: 4 },
    });
  });
});

describe("a call that was refused before any work", () => {
  it("is tried again with growing waits, and then fails", async () => {
    const world = await startWorld();
    world.model.script = () => failing("busy");
    const began = world.clock.now();
    await world.private(1, "在吗");
    await world.pass(10 * MINUTE);
    expect(world.model.calls.map(({ at }) => (at - began) / 1000)).toEqual([0, 1, 3, 7, 15, 31, 63, 123]);
    expect((await world.status()).turns.failed).toBe(1);
  });

  it("waits as long as the provider asks, whatever arrives meanwhile", async () => {
    const world = await startWorld();
    world.model.next(failing("busy", { retryAfterMs: 20_000 }));
    await world.private(1, "一");
    await world.private(1, "二");
    await world.pass(30_000);
    expect(world.model.calls.map(({ at }) => at - world.model.calls[0].at)).toEqual([0, 20_000]);
  });

  it("is never repeated unchanged if the request was wrong", async () => {
    const world = await startWorld({ paidRetries: 3 });
    world.model.script = () => failing("bad_request");
    await world.private(1, "在吗");
    await world.pass(MINUTE);
    expect(called(world)).toEqual(["main"]);
  });
});

describe("a bad key or an empty balance", () => {
  it("pauses the endpoint for everyone and alerts, until a call gets through", async () => {
    const world = await startWorld();
    world.model.next(failing("locked_out"));
    await world.private(1, "在吗");
    await world.private(2, "在吗");
    await world.pass(14 * MINUTE);
    expect(await world.status()).toMatchObject({
      usage: { calls: 1 },
      waiting: { model: 2 },
      alerts: [{ cause: "model:main", fix: "Mend it." }],
    });
    await world.pass(2 * MINUTE);
    expect(world.qq.texts).toHaveLength(2);
    expect(await world.alerts()).toEqual([]);
  });

  it("sends turns to the fallback meanwhile", async () => {
    const world = await startWorld();
    world.model.endpoints.push(endpoint("spare"));
    world.model.next(failing("locked_out"));
    await world.private(1, "在吗");
    await world.private(2, "在吗");
    expect(called(world)).toEqual(["main", "spare", "spare"]);
  });
});

it("messages wait for a model to be set", async () => {
  const world = await startWorld();
  world.model.endpoints = [];
  await world.private(1, "在吗");
  expect(await world.alerts()).toEqual(["model:none"]);
  world.model.endpoints = [endpoint("main")];
  await world.restart();
  expect(world.qq.texts).toHaveLength(1);
  expect(await world.alerts()).toEqual([]);
});

it("a character too long for the model fails the turn without a call, and names the fix", async () => {
  const world = await startWorld({ persona: { instructions: "长".repeat(16_000) } });
  await world.private(1, "在吗");
  expect(world.model.calls).toEqual([]);
  expect(await world.rows("turns")).toMatchObject([
    { state: "failed", fix: expect.stringContaining("persona.instructions") },
  ]);
});

describe("a moderation refusal", () => {
  const censor = ({ prompt }) => (prompt.includes("违禁") ? failing("moderation") : say("好"));

  it("withholds what is new, nicknames and quotes included, so that one troll cannot silence a group", async () => {
    const world = await startWorld({ paidRetries: 2, qq: { chattiness: 0 } });
    world.model.script = censor;
    await world.group(500, 1, "小满，早先的话");
    const troll = await world.group(500, 6, "违禁词", { name: "违禁名" });
    await world.group(500, 2, "小满你看");
    expect(await world.status()).toMatchObject({ turns: { failed: 1 }, usage: { calls: 2 } });
    await world.group(500, 2, "小满还在吗", { quotes: troll.platformId });
    expect(world.qq.texts).toHaveLength(2);
    expect(world.model.last.prompt).toContain("早先的话");
    expect((await world.status()).messages.pending).toBe(0);
  });

  it("twice running drops the history and the group's title too", async () => {
    const world = await startWorld();
    await world.group(500, 1, "小满，违禁词以前没事", { chatTitle: "违禁群" });
    world.model.script = censor;
    for (const words of ["小满一", "小满二", "小满三"]) await world.group(500, 2, words);
    expect(world.qq.texts).toEqual(["嗯", "好"]);
  });
});

it("a bad answer fails its turn rather than waiting on a paused fallback, so that the next message is answered", async () => {
  const world = await startWorld();
  world.model.endpoints.push(endpoint("spare"));
  world.model.next(failing("broken"), failing("locked_out"));
  await world.private(1, "一");
  expect((await world.status()).turns.failed).toBe(1);
  await world.private(1, "二");
  expect(world.qq.texts).toHaveLength(1);
});
