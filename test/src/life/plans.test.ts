import { describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../src/base/clock.js";
import { wakeExplicitly } from "../../../src/life/sleep.js";
import { listen, say } from "../../simulators/model.js";
import { endpoint, failing, later } from "../../support/stand-ins.js";
import { settingsWith, startWorld } from "../../support/world.js";

const wait = (more) => ({ replyPlan: { action: "wait", ...more } });
const minutesOfCalls = ({ model: { calls } }) => calls.map(({ at }) => Math.round((at - calls[0].at) / MINUTE));

describe("wait", () => {
  it("keeps messages pending until its time, whatever else that speaker writes", async () => {
    const world = await startWorld();
    world.model.next(wait({ replyAt: "+20m" }));
    await world.private(1, "第一句");
    await world.private(1, "第二句");
    expect(await world.status()).toMatchObject({ messages: { pending: 2 }, waiting: { plan: 1 } });
    await world.live(HOUR);
    expect(minutesOfCalls(world)).toEqual([0, 20]);
    expect(world.model.last.prompt).toMatch(/到时间了.*→ .*第一句.*→ .*第二句/s);
  });

  const causes = {
    new_message: (world) => world.private(1, "还有"),
    environment_change: (world) => world.engine.updateSettings(settingsWith({ persona: { timezone: "Europe/Paris" } })),
    explicit_wake: (world) => world.command(wakeExplicitly),
  };
  it.each(Object.keys(causes))("ends at %s if it listens for that, and at no other signal", async (signal) => {
    const world = await startWorld();
    world.model.next(wait({ replyAt: "+3h", recheckOn: [signal] }));
    await world.private(1, "等等");
    for (const [other, cause] of Object.entries(causes)) if (other !== signal) await cause(world);
    await world.pass(2000);
    expect(world.model.calls).toHaveLength(1);
    await causes[signal](world);
    await world.live(DAY);
    expect(minutesOfCalls(world)).toEqual([0, 0]);
  });

  it.each([
    [{ replyAt: "+30d" }, 360],
    [{ recheckOn: ["new_message"] }, 360],
    [{}, 5],
    [{ replyAt: "改天" }, 5],
    [{ replyAt: "2001-01-01T00:00:00Z" }, 0],
  ])("with %j ends after %i minutes", async (plan, minutes) => {
    const world = await startWorld();
    world.model.next(wait(plan));
    await world.private(1, "等等");
    await world.live(DAY);
    expect(minutesOfCalls(world)).toEqual([0, minutes]);
  });

  it("in a group holds nobody else, and hears its speaker go on without a mention", async () => {
    const world = await startWorld();
    world.model.script = () =>
      wait({ replyAt: "+3h", recheckOn: world.model.calls.length === 2 ? ["new_message"] : [] });
    await world.group(500, 1, "小满你等着");
    await world.group(500, 2, "小满我有事");
    await world.group(500, 3, "路过");
    await world.group(500, 2, "是这样的");
    expect(world.model.calls).toHaveLength(3);
  });

  it("sends none of the words that come with it", async () => {
    const world = await startWorld();
    world.model.next({ ...wait({ replyAt: "+1m" }), say: ["等会再说的话"] });
    await world.private(1, "等等");
    await world.live(HOUR);
    expect(world.qq.texts).toEqual(["嗯"]);
    expect(world.model.last.prompt).toContain("你上次的 say");
  });
});

describe("nextCheckAt", () => {
  const planned = { ...say("加油"), nextCheckAt: "+2h", note: "问考试" };

  it.each([
    ["stays when omitted", {}, [0, 0, 120], "问考试"],
    ["is cleared by null", { nextCheckAt: null }, [0, 0], "再来看看"],
    ["is replaced by another", { nextCheckAt: "+5h", note: "问成绩" }, [0, 0, 300], "问成绩"],
    ["stays when the other makes no sense", { nextCheckAt: "下周" }, [0, 0, 120], "nextCheckAt 没有生效"],
  ])("%s", async (_, second, minutes, shown) => {
    const world = await startWorld();
    world.model.next(planned, { ...say("好"), ...second });
    await world.private(1, "去考试了");
    await world.private(1, "进场了");
    expect(world.qq.texts).toEqual(["加油", "好"]);
    await world.live(2 * DAY);
    expect(minutesOfCalls(world)).toEqual(minutes);
    expect(world.model.last.prompt).toContain(shown);
  });

  it("fires once, 40 days on, across restarts and a change of time zone", async () => {
    const world = await startWorld();
    world.model.next({ ...listen(), nextCheckAt: "2026-04-11T12:00" });
    await world.private(1, "下个月见");
    await world.live(10 * DAY);
    await world.restart({ persona: { timezone: "America/New_York" } });
    await world.live(31 * DAY);
    await world.restart();
    await world.live(DAY);
    expect(minutesOfCalls(world)).toEqual([0, 40 * 24 * 60]);
  });

  it("fires once after a suspend, and is told how late it is", async () => {
    const world = await startWorld();
    world.model.next(planned);
    await world.private(1, "去考试了");
    await world.skip(10 * HOUR);
    await world.live(DAY);
    expect(world.model.calls).toHaveLength(2);
    expect(world.model.last.prompt).toContain("已经晚了 8 小时");
  });

  it.each([
    ["checks", { ...listen(), nextCheckAt: "+0s" }],
    ["waits", wait({ replyAt: "+0s" })],
  ])("spaces restless %s ever further from the third on, until a message comes", async (_, restless) => {
    const world = await startWorld();
    world.model.script = () => restless;
    await world.private(1, "在吗");
    await world.live(DAY);
    expect(minutesOfCalls(world)).toEqual([0, 0, 0, 15, 45, 105, 225, 465, 825, 1185]);
    await world.private(1, "在吗");
    await world.live(2 * HOUR);
    expect(minutesOfCalls(world).at(-1) - minutesOfCalls(world).at(-2)).toBeLessThanOrEqual(60);
  });
});

describe("reply without say", () => {
  const intent = { replyPlan: { action: "reply", reason: "安慰一下" }, nextCheckAt: "+1h" };

  it("gets its words from a second call, and commits them with the first one's plans", async () => {
    const world = await startWorld();
    world.model.next(intent, { say: ["抱抱"], nextCheckAt: "+1s" });
    await world.private(1, "考砸了");
    await world.live(2 * HOUR);
    expect(world.model.calls.map(({ purpose }) => purpose)).toEqual(["control", "reply", "control"]);
    expect(world.model.calls[1].prompt).toMatch(/把话写出来.*安慰一下.*考砸了/s);
    expect([world.qq.texts[0], minutesOfCalls(world)[2]]).toEqual(["抱抱", 60]);
  });

  it.each([
    ["a crash", later(), (world) => world.restart()],
    ["a busy provider", failing("busy"), (world) => world.pass(2000)],
  ])("does not pay for the first call again after %s", async (_, second, recover) => {
    const world = await startWorld();
    world.model.next(intent, second, say("抱抱"));
    await world.private(1, "考砸了");
    expect((await world.status()).messages.pending).toBe(1);
    await recover(world);
    expect(world.model.calls.map(({ purpose }) => purpose)).toEqual(["control", "reply", "reply"]);
    expect(world.qq.texts).toEqual(["抱抱"]);
  });

  it("is what the first model is asked for when another is routed to write", async () => {
    const world = await startWorld({}, ({ model }) => {
      model.route = (purpose?) => [endpoint(purpose === "reply" ? "writer" : "cheap")];
    });
    world.model.next(intent);
    await world.private(1, "考砸了");
    expect(world.model.calls.map(({ endpoint, prompt }) => [endpoint.name, prompt.includes('"say"')])).toEqual([
      ["cheap", false],
      ["writer", true],
    ]);
  });
});

it("a newer turn replaces what is still being typed to the same person, and not to another", async () => {
  const world = await startWorld({ pacing: true });
  world.model.next(say("一", "长".repeat(30), "三"), say("给二"), listen());
  await world.group(500, 1, "小满讲讲");
  await world.pass(1000);
  await world.group(500, 2, "小满早");
  expect((await world.status()).outbox.cancelled).toBe(0);
  await world.group(500, 1, "别说了");
  await world.pass(MINUTE);
  expect(world.qq.texts).toEqual(["一", "给二"]);
});

it("a wait also holds those who did not fit its page", async () => {
  const world = await startWorld({ turn: { settleMs: 1000, pageTokens: 300 } });
  world.model.script = () => (world.model.calls.length < 9 ? wait({ replyAt: "+1h" }) : listen());
  for (const user of [1, 2, 3]) await world.group(500, user, `小满${"长".repeat(200)}`);
  await world.pass(MINUTE);
  expect(world.model.calls).toHaveLength(1);
});

it("the note of a timer whose turn failed is shown to the next", async () => {
  const world = await startWorld();
  world.model.next({ ...listen(), nextCheckAt: "+1h", note: "问考试" }, failing("broken"));
  await world.private(1, "去考试了");
  await world.live(2 * HOUR);
  await world.private(1, "回来了");
  expect(world.model.last.prompt).toContain("问考试");
});
