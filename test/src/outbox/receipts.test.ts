import { describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../../src/base/clock.js";
import { verbatim } from "../../../src/base/text.js";
import { resolveBubble } from "../../../src/outbox/resolve.js";
import { say } from "../../simulators/model.js";
import { later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

const states = async (world) => (await world.rows("bubbles")).map(({ state }) => state);
const ownWords = async (world) =>
  (await world.rows("messages")).filter(({ own }) => own).map(({ segments }) => JSON.parse(segments)[0].text);

async function inDoubt(...words) {
  const world = await startWorld();
  world.qq.fate = () => ({ kind: "unknown", reason: verbatim("timeout") });
  world.model.next(say(...words));
  await world.private(1, "在吗");
  world.qq.fate = () => undefined;
  return world;
}

describe("an unknown bubble", () => {
  it("is never sent again by time or a restart", async () => {
    const world = await inDoubt("在的");
    await world.restart();
    await world.skip(HOUR);
    expect([world.qq.texts, await states(world), await ownWords(world)]).toEqual([["在的"], ["unknown"], []]);
  });

  it("is delivered by a late echo or a late answer, and joins the history once", async () => {
    const world = await inDoubt("一", "二");
    const [first, second] = world.qq.attempts;
    await world.pass(MINUTE);
    await world.qq.echo(first);
    await world.qq.events.lateOutcome(second, { kind: "sent", platformId: second.platformId });
    for (const attempt of [first, second]) await world.qq.echo(attempt, { fromHistory: true });
    expect([await states(world), await ownWords(world)]).toEqual([
      ["delivered", "delivered"],
      ["一", "二"],
    ]);
    expect(world.model.calls).toHaveLength(1);
  });

  it("is not proved by the same words said before it, long after it or in another chat", async () => {
    const world = await inDoubt("好");
    const [attempt] = world.qq.attempts;
    await world.private(2, "别处");
    await world.qq.echo({ ...attempt, platformId: "a" }, { sentAt: attempt.at - MINUTE, fromHistory: true });
    await world.qq.echo({ ...attempt, platformId: "b", chat: { kind: "private", peer: "2" } });
    await world.skip(HOUR);
    await world.qq.echo({ ...attempt, platformId: "c" });
    expect((await states(world))[0]).toBe("unknown");
  });

  it("shares no receipt with a twin", async () => {
    const world = await inDoubt("好", "好");
    const [, second] = world.qq.attempts;
    await world.qq.echo(second);
    await world.qq.echo(second);
    expect(await states(world)).toEqual(["delivered", "unknown"]);
    await world.qq.events.lateOutcome(second, { kind: "sent", platformId: second.platformId });
    expect(await states(world)).toEqual(["unknown", "delivered"]);
  });

  it("does not take the echo of a later send that is still in flight", async () => {
    const world = await inDoubt("好");
    world.qq.fate = (attempt) => world.qq.echo(attempt).then(() => undefined);
    world.model.next(say("好"));
    await world.private(1, "再说一遍");
    expect([await states(world), await ownWords(world)]).toEqual([["unknown", "delivered"], ["好"]]);
  });
});

it("a bubble in flight at a crash is unknown, unless its echo had been stored", async () => {
  const world = await startWorld();
  world.qq.fate = () => later();
  await world.private(1, "一");
  await world.private(2, "二");
  await world.qq.echo(world.qq.attempts[1]);
  await world.restart();
  expect([world.qq.attempts.length, await states(world)]).toEqual([2, ["unknown", "delivered"]]);
});

describe("the operator's verdict", () => {
  it.each([
    ["delivered", ["delivered"], ["在的"], 1],
    ["drop", ["failed"], [], 1],
    ["resend", ["failed", "delivered"], ["在的"], 2],
  ])("%s settles an unknown bubble, and only once", async (verdict, expected, history, sends) => {
    const world = await inDoubt("在的");
    await world.command((tx) => resolveBubble(tx, 1, verdict));
    await expect(world.command((tx) => resolveBubble(tx, 1, "resend"))).rejects.toThrow("Only an unknown one");
    expect([await states(world), await ownWords(world), world.qq.attempts.length]).toEqual([expected, history, sends]);
  });
});

describe("a resend that has to wait", () => {
  const resend = (world) => world.command((tx) => resolveBubble(tx, 1, "resend"));
  async function waiting() {
    const world = await inDoubt("在的");
    await world.qq.offline();
    await resend(world);
    return world;
  }

  it("is reported if it misses its deadline, and can be made again", async () => {
    const world = await waiting();
    await expect(resend(world)).rejects.toThrow("already waiting");
    await world.live(11 * MINUTE);
    expect(await world.alerts()).toContain("outbox:resend:1");
    await world.qq.online();
    await resend(world);
    expect([await states(world), await world.alerts()]).toEqual([["failed", "cancelled", "delivered"], []]);
    expect((await world.rows("bubbles")).map(({ copyOf }) => copyOf)).toEqual([null, 1, 1]);
  });

  it.each([
    ["an echo", (world) => world.qq.echo(world.qq.attempts[0]), "delivered"],
    ["the verdict delivered", (world) => world.command((tx) => resolveBubble(tx, 1, "delivered")), "delivered"],
    ["the verdict drop", (world) => world.command((tx) => resolveBubble(tx, 1, "drop")), "failed"],
  ])("is cancelled by %s of the original", async (_, settle, state) => {
    const world = await waiting();
    await settle(world);
    await world.qq.online();
    await world.pass(MINUTE);
    expect([await states(world), world.qq.texts]).toEqual([[state, "cancelled"], ["在的"]]);
  });

  it("is not tried again if the original was proved during its first try", async () => {
    const world = await inDoubt("在的");
    const [original] = world.qq.attempts;
    world.qq.fate = async () => {
      await world.qq.events.lateOutcome(original, { kind: "sent", platformId: original.platformId });
      return { kind: "not_sent", reason: verbatim("busy") };
    };
    await resend(world);
    await world.pass(MINUTE);
    expect([await states(world), world.qq.attempts.length]).toEqual([["delivered", "cancelled"], 2]);
  });
});

it("an echo that comes after the operator's word does not put the text in the history again", async () => {
  const world = await inDoubt("在的");
  await world.command((tx) => resolveBubble(tx, 1, "delivered"));
  await world.qq.echo(world.qq.attempts[0]);
  expect(await ownWords(world)).toEqual(["在的"]);
});
