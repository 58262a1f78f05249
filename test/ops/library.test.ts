import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { PersonaRuntime } from "../../ops/library/index.js";
import { HOUR } from "../../src/base/clock.js";
import { listen, say } from "../simulators/model.js";
import { FakeClock } from "../support/fake-clock.js";
import { scratchFolder } from "../support/folder.js";
import { later } from "../support/stand-ins.js";

const CHAT = "host:private:a";

async function embed({ host: overrides = {}, config = {}, ...options } = {}) {
  const clock = new FakeClock();
  const model = { complete: vi.fn((request): unknown => ({ decision: request.turn === "self" ? {} : say("嗯") })) };
  const deliver = vi.fn(({ deliveryId }): unknown => ({ status: "delivered", receiptId: deliveryId }));
  const host = { deliver, onError: vi.fn(), onDecision: vi.fn(), ...overrides };
  const all = { file: join(scratchFolder(), "new", "persona.db"), clock, model, host, autoSchedule: false, ...options };
  const runtime = new PersonaRuntime({ ...all, config: { turn: { settleMs: 0 }, pacing: false, ...config } } as never);
  await runtime.open();
  onTestFinished(() => runtime.close());
  let count = 0;
  const hear = async (text, more = {}) => {
    const accepted = await runtime.accept({ id: `in-${++count}`, speaker: { id: "a" }, text }, undefined, more);
    await runtime.idle();
    return accepted;
  };
  const reopen = async () => {
    await runtime.close();
    await runtime.open();
    await runtime.handleDue();
  };
  const sent = () => deliver.mock.calls.map(([{ text }]) => text);
  const pending = async () => (await runtime.compose({ conversation: CHAT })).pending.map(({ text }) => text);
  return { runtime, clock, model, host, hear, reopen, sent, pending, options: all };
}

const queueing = () => vi.fn((_): unknown => ({ queued: true }));

it("the example in the manual runs, through the package's own name", () => {
  const output = execFileSync(process.execPath, ["docs/examples/embed.mjs", join(scratchFolder(), "example.db")], {
    encoding: "utf8",
  });
  expect(output).toBe("01:00 to user-1: good luck\n04:00 to user-1: so how did it go\n");
});

it("takes plugins, and tells the host of one that is not valid", async () => {
  const ping = { name: "ping", commands: [{ name: "ping", run: ({ speaker }) => `pong ${speaker.id}` }] };
  const { hear, sent, model, host } = await embed({ plugins: [{ name: "bad", commands: 1 }, ping] });
  expect((await hear("/ping")).status).toBe("command");
  expect([sent(), model.complete.mock.calls]).toEqual([["pong host:a"], []]);
  expect(String(host.onError.mock.calls)).toContain("The plugin bad could not be loaded");
});

describe("reminders", () => {
  const decision = { say: ["好"], remind: [{ at: "+1h", text: "关火" }] };

  it("are off unless the host asks, and its own decision is held with no second call", async () => {
    const model = { complete: queueing() };
    const { runtime, hear, sent } = await embed({ model });
    await hear("提醒我");
    expect(JSON.stringify(model.complete.mock.calls)).not.toContain("remind");
    const { refused } = await runtime.decide(decision, { conversation: CHAT });
    await runtime.idle();
    expect([refused, sent()]).toEqual([[{ field: "remind", why: "not_allowed" }], []]);
    expect(model.complete).toHaveBeenCalledOnce();
  });

  it("are delivered when it does", async () => {
    const { runtime, clock, model, hear, sent } = await embed({ config: { reminders: true } });
    model.complete.mockReturnValueOnce({ decision });
    await hear("提醒我");
    clock.jump(HOUR);
    await runtime.handleDue();
    expect(sent()).toEqual(["好", "关火"]);
  });
});

describe("with a model", () => {
  it("decides, delivers, tells the host, and ignores a repeat", async () => {
    const { runtime, hear, host, sent } = await embed();
    expect(await hear("在吗")).toEqual({ status: "pending", conversation: CHAT, eventId: 1 });
    expect(await runtime.accept({ id: "in-1", speaker: { id: "a" }, text: "在吗" })).toMatchObject({
      status: "duplicate",
    });
    expect(sent()).toEqual(["嗯"]);
    expect(host.onDecision.mock.calls).toMatchObject([
      [{ replyPlan: { action: "reply" } }, { conversation: CHAT, pending: [{ text: "在吗" }] }],
    ]);
  });

  it.each([
    [true, 2],
    [false, 1],
  ])("with autoSchedule %s has made %i calls when a timer's time has passed", async (autoSchedule, calls) => {
    const { runtime, hear, model, clock } = await embed({ autoSchedule });
    model.complete.mockReturnValueOnce(JSON.stringify({ ...listen(), nextCheckAt: "+5s" }));
    await hear("回头聊");
    await clock.advance(6000, () => runtime.idle());
    expect(model.complete).toHaveBeenCalledTimes(calls);
    await runtime.handleDue();
    expect(model.complete).toHaveBeenCalledTimes(2);
  });

  it("reports a call that throws, and repeats it only when asked", async () => {
    const { runtime, hear, model, host, sent, reopen } = await embed();
    model.complete.mockRejectedValueOnce(new Error("no route"));
    await hear("在吗");
    await reopen();
    expect(host.onError.mock.calls.map(([{ message }]) => message)).toEqual([
      "no route",
      expect.stringContaining("retryPendingControl"),
    ]);
    expect([sent(), await runtime.retryPendingControl()]).toEqual([[], 1]);
    await runtime.idle();
    expect(sent()).toEqual(["嗯"]);
  });

  it("aborts at beginClose, still accepts, and resumes at the next open", async () => {
    const { runtime, model, sent, reopen } = await embed();
    model.complete.mockReturnValueOnce(later());
    await runtime.accept({ id: "1", speaker: { id: "a" }, text: "一" });
    await vi.waitUntil(() => model.complete.mock.calls.length > 0);
    runtime.beginClose();
    expect(model.complete.mock.calls[0][0].signal.aborted).toBe(true);
    await runtime.accept({ id: "2", speaker: { id: "b" }, text: "二" });
    await runtime.idle();
    expect(model.complete).toHaveBeenCalledTimes(1);
    await reopen();
    expect(sent()).toHaveLength(2);
  });

  it("discards words in the writing once a newer decision replaces their plan", async () => {
    const { runtime, model, sent, pending } = await embed();
    const words = later();
    model.complete.mockReturnValueOnce({ decision: { replyPlan: { action: "reply" } } }).mockReturnValueOnce(words);
    await runtime.accept({ id: "1", speaker: { id: "a" }, text: "一" });
    await vi.waitUntil(() => model.complete.mock.calls.length === 2);
    await runtime.decide({ nextCheckAt: "+1d" }, { conversation: CHAT });
    expect(model.complete.mock.calls[1][0].signal.aborted).toBe(false);
    await runtime.decide({ say: ["新的"] }, { conversation: CHAT });
    words.give({ decision: { say: ["旧的"] } });
    await runtime.idle();
    expect([sent(), await pending()]).toEqual([["新的"], []]);
  });
});

describe("a host that decides", () => {
  it("is asked under one controlId until it answers, across a reopen, and a repeat of its answer changes nothing", async () => {
    const requestDecision = queueing();
    const { runtime, hear, reopen, sent, model, pending } = await embed({ host: { requestDecision } });
    await hear("第一句");
    await reopen();
    await hear("第二句");
    const [{ controlId }, again] = requestDecision.mock.calls.map(([request]) => request);
    expect(again).toMatchObject({ controlId, reasons: ["message"], pending: [{ text: "第一句" }] });

    const first = await runtime.decide({ say: ["好"], note: null }, { controlId });
    expect(await runtime.decide({ note: null, say: ["好"] }, { controlId })).toEqual(first);
    await expect(runtime.decide({ say: ["又一句"] }, { controlId })).rejects.toThrow("not awaiting");
    await runtime.idle();
    expect([sent(), await pending(), model.complete.mock.calls]).toEqual([["好"], ["第二句"], []]);
    expect(requestDecision).toHaveBeenCalledTimes(3);
  });

  it("may answer from inside requestDecision", async () => {
    const requestDecision = queueing();
    const { runtime, hear, sent } = await embed({ host: { requestDecision } });
    requestDecision.mockImplementation(({ controlId }) =>
      runtime.decide({ say: ["好"] }, { controlId }).then(() => ({ queued: true })),
    );
    await hear("在吗");
    expect([sent(), requestDecision.mock.calls.length]).toEqual([["好"], 1]);
  });

  it("with executeReply false keeps the messages pending until it delivers its own words", async () => {
    const requestDecision = queueing();
    const { runtime, hear, sent, pending, clock } = await embed({ host: { requestDecision }, model: undefined });
    const { eventId } = await hear("在吗");
    await runtime.decide(
      { replyPlan: { action: "reply" } },
      { controlId: requestDecision.mock.calls[0][0].controlId, executeReply: false },
    );
    await runtime.handleDue();
    expect([sent(), await pending()]).toEqual([[], ["在吗"]]);
    const context = { conversation: CHAT, deliveryId: "mine", pendingEventIds: [eventId] };
    await runtime.deliver("在的", context);
    clock.jump(HOUR / 60);
    await runtime.handleDue();
    expect(await runtime.deliver("在的", context)).toMatchObject({
      deliveryId: "mine",
      status: "delivered",
      proactive: false,
    });
    await expect(runtime.deliver("别的", context)).rejects.toThrow("other words");
    clock.jump(24 * HOUR);
    await runtime.handleDue();
    expect([sent(), await pending(), requestDecision.mock.calls.length]).toEqual([["在的"], [], 1]);
  });

  it("acts once for each operationId, with only the authority of the conversation", async () => {
    const { runtime, hear, sent, reopen } = await embed();
    await hear("在吗", { decide: false });
    const decision = { say: ["好"], visit: [{ conversation: CHAT }] };
    const first = await runtime.decide(decision, { conversation: CHAT, operationId: "op" });
    await runtime.idle();
    await reopen();
    expect(await runtime.decide(decision, { conversation: CHAT, operationId: "op" })).toEqual(first);
    expect([sent(), first.refused]).toEqual([["好"], [{ field: "visit", why: "not_allowed" }]]);
  });

  it("reads a long message page by page, and only what it acknowledges counts as read", async () => {
    const { runtime, hear, pending, model } = await embed({ config: { turn: { settleMs: 0, pageTokens: 200 } } });
    const text = Array.from({ length: 150 }, (_, n) => `第${n}`).join("");
    await hear(text, { decide: false });
    let read = "";
    for (
      let page = await runtime.compose({ conversation: CHAT });
      page.pending.length > 0;
      page = await runtime.compose({ conversation: CHAT })
    ) {
      expect(Object.isFrozen(page.pending[0].fragment)).toBe(true);
      expect(await pending()).toEqual([page.pending[0].text]);
      read += page.pending[0].text;
      await runtime.acknowledgePendingPage(page.pendingPage, { clearComplete: true });
    }
    await runtime.idle();
    expect([read, model.complete.mock.calls]).toEqual([text, []]);
  });

  it("opens a turn for a held message by a signal", async () => {
    const { runtime, hear, sent } = await embed();
    await hear("在吗", { decide: false });
    await runtime.handleSignal("environment_change");
    await runtime.handleDue();
    expect(sent()).toEqual([]);
    await runtime.handleSignal({ type: "new_message" }, { conversation: CHAT });
    await runtime.idle();
    expect(sent()).toEqual(["嗯"]);
  });
});

describe("a delivery in doubt", () => {
  it("is never retried, and is settled by an acknowledgement or by reconciling", async () => {
    const reconcileDelivery = vi.fn((_): unknown => null);
    const { runtime, hear, host, reopen, sent } = await embed({ host: { reconcileDelivery } });
    host.deliver.mockReturnValueOnce({ status: "submitted" }).mockRejectedValueOnce(new Error("reset"));
    await hear("一");
    await hear("二");
    const [one, two] = host.deliver.mock.calls.map(([{ deliveryId }]) => deliveryId);
    await expect(runtime.retryDelivery(one)).rejects.toThrow("Only a pending one");
    expect(await runtime.acknowledgeDelivery(one, { status: "delivered", receiptId: "r1" })).toMatchObject({
      status: "delivered",
    });
    reconcileDelivery.mockReturnValue({ status: "delivered", receiptId: "r2" });
    await reopen();
    expect(reconcileDelivery.mock.calls).toMatchObject([[{ deliveryId: two }]]);
    expect(await runtime.acknowledgeDelivery(two, { status: "unknown" })).toMatchObject({
      status: "delivered",
      receiptId: "r2",
    });
    expect(sent()).toHaveLength(2);
  });

  it("that provably did not go out can be retried at once", async () => {
    const { runtime, hear, host, sent } = await embed();
    host.deliver.mockReturnValueOnce({ status: "not_sent" });
    await hear("一");
    await runtime.retryDelivery(host.deliver.mock.calls[0][0].deliveryId);
    await runtime.idle();
    expect(sent()).toEqual(["嗯", "嗯"]);
  });

  it("is offered for cancelling by stopProactive, if it is proactive", async () => {
    const cancelDelivery = vi.fn((_) => ({ status: "cancelled" }));
    const { runtime, hear, host, sent } = await embed({ host: { cancelDelivery } });
    host.deliver.mockReturnValue({ status: "submitted" });
    const first = async (text) => {
      await runtime.deliver(text, { conversation: CHAT, deliveryId: text });
      await runtime.idle();
      return (await runtime.deliver(text, { conversation: CHAT, deliveryId: text })).status;
    };
    await hear("在吗");
    await first("一");
    await runtime.stopProactive();
    expect([await first("一"), await first("二")]).toEqual(["failed", "cancelled"]);
    await runtime.resumeProactive();
    await first("三");
    expect([sent(), cancelDelivery.mock.calls.length]).toEqual([["嗯", "一", "三"], 1]);
  });
});

it("repeats a queued wake at each open, until it is acknowledged", async () => {
  const onWake = vi.fn((_) => ({ accepted: true, status: "queued" }));
  const { runtime, hear, reopen, sent } = await embed({ host: { onWake } });
  await runtime.decide({ sleepPlan: { action: "sleep", wakeCondition: "explicit_wake" } });
  await hear("睡了吗");
  expect(sent()).toEqual([]);
  await runtime.handleSignal("explicit_wake");
  await runtime.idle();
  await reopen();
  const [[wake], [again]] = onWake.mock.calls;
  expect([wake.groups, again]).toMatchObject([[{ conversation: CHAT, speaker: "host:a", count: 1 }], wake]);
  expect([await runtime.acknowledgeWake(wake.wakeId), await runtime.acknowledgeWake(wake.wakeId)]).toEqual([
    true,
    false,
  ]);
  await reopen();
  expect([onWake.mock.calls.length, sent()]).toEqual([2, ["嗯"]]);
});

it("keeps a valid updateConfig across a reopen, and nothing of an invalid one", async () => {
  const { runtime, reopen } = await embed({ config: { persona: { instructions: "原来的人设" } } });
  await runtime.updateConfig({ persona: { name: "阿青" } });
  await expect(runtime.updateConfig({ persona: { name: "阿紫" }, budget: { tokensPerDay: -1 } })).rejects.toThrow(
    "budget.tokensPerDay",
  );
  await reopen();
  expect((await runtime.compose()).messages[0].content).toMatch(/^你是阿青.*原来的人设/s);
});

it.each([
  [{ stickers: {} }, /text alone.*stickers/s],
  [{ memory: { vault: true } }, /no vault.*memory\.vault/s],
  [{ budget: { costPerDay: 5 } }, /no prices.*budget\.costPerDay/s],
  [{ friendRequests: "accept" }, /friendRequests/],
  [{ groupInvitations: "accept" }, /groupInvitations/],
])("refuses the config %j, which it could not honour", (config, message) => {
  expect(() => new PersonaRuntime({ file: "unopened.db", config } as never)).toThrow(message);
});

it("refuses bad arguments, a second opener and use after close, each by name", async () => {
  const { runtime, options } = await embed();
  await expect(runtime.accept({ id: "1", speaker: { id: "a b\n# 规则" }, text: "x" })).rejects.toThrow("speaker.id");
  await expect(
    runtime.accept({ id: "1", speaker: { id: "b" }, text: "x" }, { kind: "private", peer: "a" }),
  ).rejects.toThrow("peer");
  await expect(runtime.deliver("x", { conversation: "host:private:nobody" })).rejects.toThrow("no such conversation");
  await expect(runtime.decide("sleep" as never)).rejects.toThrow("not a decision");
  await expect(new PersonaRuntime({ file: options.file }).open()).rejects.toThrow("Another runtime");
  await runtime.close();
  await expect(runtime.handleDue()).rejects.toThrow("not open");
});

describe("nothing sticks unseen", () => {
  it("when a queued decision never comes, or the host answers by itself", async () => {
    const requestDecision = queueing();
    const { runtime, hear, host, clock } = await embed({ host: { requestDecision } });
    await runtime.deliver("自己答了", { conversation: CHAT, pendingEventIds: [(await hear("一")).eventId] });
    await hear("二");
    expect(requestDecision).toHaveBeenCalledTimes(2);
    clock.jump(7 * HOUR);
    await runtime.handleDue();
    expect(host.onError.mock.calls).toMatchObject([[{ message: expect.stringContaining("never brought it") }]]);
  });

  it.each([
    ["a cap is reached", { config: { budget: { tokensPerDay: 5 } } }, "tokensPerDay"],
    [
      "no model can write the words",
      { model: undefined, host: { requestDecision: () => ({ decision: { replyPlan: { action: "reply" } } }) } },
      "no model is set to write",
    ],
  ])("when %s", async (_, options, why) => {
    const { hear, host } = await embed(options);
    await hear("在吗");
    expect(host.onError.mock.calls).toMatchObject([[{ message: expect.stringContaining(why) }]]);
  });
});

it("keeps a held message out of another speaker's turn, and writes first when told to reply to nothing", async () => {
  const { runtime, model, sent } = await embed();
  const say = (id, text, decide) =>
    runtime.accept({ id, speaker: { id }, text, mentionsPersona: true }, { kind: "group", peer: "g" }, { decide });
  await say("a", "留给宿主", false);
  await say("b", "给模型", true);
  await runtime.accept({ id: "1", speaker: { id: "a" }, text: "在吗" });
  await runtime.idle();
  expect(JSON.stringify(model.complete.mock.calls)).not.toContain("留给宿主");
  await runtime.decide({ replyPlan: { action: "reply" } }, { conversation: CHAT });
  await runtime.idle();
  expect(sent()).toHaveLength(3);
});

describe("memory", () => {
  const remembering = (request) => ({
    decision: request.turn
      ? { say: [], identityPlan: { name: "阿禾" } }
      : { entries: [{ document: "memory", text: "她养了一只橘猫" }] },
  });

  it("is consolidated, searched, introspected and forgotten", async () => {
    const onIdentity = vi.fn();
    const { runtime, hear, model } = await embed({ host: { onIdentity } });
    model.complete.mockImplementation(remembering);
    await hear("叫我阿禾");
    expect(onIdentity.mock.calls).toMatchObject([[{ name: "阿禾" }, { conversation: CHAT }]]);
    expect(await runtime.introspect({}, { conversation: CHAT })).toMatchObject({
      waiting: 1,
      records: [{ document: "alias" }],
    });
    expect(await runtime.consolidate()).toEqual([]);
    expect((await runtime.search({ query: "猫" }, { conversation: CHAT }))[0]).toMatchObject({
      recordId: "r2",
      subject: "host:a",
    });
    expect(await runtime.search({ query: "猫" })).toEqual([]);
    expect(await runtime.forget({ person: "host:a" })).toEqual({ messages: 1, records: 2 });
    expect(await runtime.search({ query: "猫 阿禾" }, { conversation: CHAT })).toEqual([]);
  });

  it("reads a host's trace to its end, or consumes nothing", async () => {
    const readTrace = vi.fn((_, { cursor }): unknown =>
      cursor ? "后半" : { available: true, text: "前半", nextCursor: "2" },
    );
    const { runtime, model } = await embed({ host: { readTrace } });
    await runtime.accept({ id: "1", speaker: { id: "a" }, text: "摘要", trace: "log/1" }, undefined, { decide: false });
    model.complete.mockImplementation(remembering);
    readTrace.mockReturnValueOnce({ available: true, text: "前", truncated: true });
    expect(await runtime.consolidate({ conversation: CHAT })).toMatchObject([
      { paused: true, problem: expect.stringContaining("trace") },
    ]);
    expect(await runtime.recoverConsolidations()).toEqual([]);
    expect(model.complete.mock.calls.map(([{ messages }]) => messages[1].content)).toEqual([
      expect.stringContaining("前半后半"),
    ]);
  });
});
