import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { MINUTE } from "../../../src/base/clock.js";
import { verbatim } from "../../../src/base/text.js";
import { splitText } from "../../../src/outbox/fit.js";
import { say } from "../../simulators/model.js";
import { later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

const states = async (world) => (await world.rows("bubbles")).map(({ state }) => state);

/** The account goes offline while the model is answering. */
const goingOffline = (world, answer) => async () => {
  await world.qq.offline();
  return answer;
};

describe("a reply's bubbles", () => {
  it("go out in order, one at a time, each marked submitted first", async () => {
    const world = await startWorld();
    const receipt = later();
    world.qq.fate = ({ text }) => (text === "一" ? receipt : undefined);
    world.model.next(say("一", "二", "三"));
    await world.private(1, "数数");
    await world.pass(10_000);
    expect(await states(world)).toEqual(["submitted", "pending", "pending"]);
    receipt.give();
    await world.settle();
    expect(world.qq.texts).toEqual(["一", "二", "三"]);
  });

  it("go on past an unknown one, stop at a refused one, and the next turn alone is told of both", async () => {
    const world = await startWorld();
    world.qq.fate = ({ text }) =>
      ({ 一: { kind: "unknown", reason: verbatim("timeout") }, 三: { kind: "refused", reason: verbatim("risk") } })[
        text
      ];
    world.model.next(say("一", "二", "三", "四"));
    await world.private(1, "数数");
    await world.pass(20 * MINUTE);
    expect(await states(world)).toEqual(["unknown", "delivered", "failed", "cancelled"]);
    await world.private(1, "然后呢");
    expect(world.model.last.prompt).toMatch(/"一"，不确定.*\n.*"三"，但没发出去.*\n.*"四"，但没有发/);
    await world.private(1, "好吧");
    expect(world.model.last.prompt).not.toContain('"三"');
  });

  it("are tried again only on proof that nothing went out", async () => {
    const world = await startWorld();
    world.qq.fate = () =>
      world.qq.attempts.length < 3 ? { kind: "not_sent", reason: verbatim("not connected") } : undefined;
    await world.private(1, "在吗");
    await world.pass(MINUTE);
    expect(world.qq.attempts.map(({ at }) => at - world.qq.attempts[0].at)).toEqual([0, 1000, 3000]);
    expect(await states(world)).toEqual(["delivered"]);
  });

  it("are split to the platform's limit, at a sentence, with the quote on the first part", async () => {
    const world = await startWorld({}, ({ qq }) => Object.assign(qq, { maxTextLength: 10 }));
    world.model.next(say({ text: "第一句话很长。第二句话也不短", quote: "m1" }));
    const { platformId } = await world.private(1, "说");
    expect(world.qq.attempts).toMatchObject([
      { text: "第一句话很长。", quotes: platformId },
      { text: "第二句话也不短", quotes: undefined },
    ]);
  });
});

it("splitting loses no character and breaks no emoji", () => {
  const text = fc
    .array(fc.constantFrom("字", "。", " ", "\n", "word", "👨‍👩‍👧"), { maxLength: 200 })
    .map((parts) => parts.join(""));
  const property = fc.property(text, fc.integer({ min: 8, max: 50 }), (whole, limit) => {
    const parts = splitText(whole, limit);
    expect(parts.join("").replace(/\s/g, "")).toBe(whole.replace(/\s/g, ""));
    expect(
      parts.filter((part) => !part || part.length > limit || /👨|👩|👧/u.test(part.replaceAll("👨‍👩‍👧", ""))),
    ).toEqual([]);
  });
  fc.assert(property, { seed: 3 });
});

describe("pacing", () => {
  it("types longer for longer text, and spaces one account's sends across chats", async () => {
    const world = await startWorld({ pacing: true });
    world.model.next(say("好", "这一句要长得多得多得多得多得多得多得多"), say("嗯"), say("哦"));
    const began = world.clock.now();
    for (const user of [1, 2, 3]) await world.private(user, "在吗");
    await world.pass(MINUTE);
    const times = world.qq.attempts.map(({ at }) => at - began);
    expect(times).toEqual([750, 1950, 3150, 4350]);
    expect(world.qq.attempts.at(-1).text).toContain("长得多");
    expect(world.qq.typing).toContain("1");
  });

  it("does not take the next page of a backlog for a new message", async () => {
    const world = await startWorld({ pacing: true, turn: { settleMs: 1000, pageTokens: 300 } });
    world.model.script = () => (world.model.calls.length < 9 ? say("看了") : later());
    for (const word of ["甲", "乙"]) await world.private(1, word.repeat(200));
    await world.pass(10_000);
    expect([world.model.calls.length, world.qq.texts]).toEqual([2, ["看了", "看了"]]);
  });

  it("stops typing when a private message comes, and shows the next turn what went unsaid", async () => {
    const world = await startWorld({ pacing: true });
    world.model.next(say("第一句", "还没打完的第二句"), say("改口"));
    await world.private(1, "在吗");
    await world.pass(1500);
    await world.private(1, "等等");
    await world.pass(MINUTE);
    expect(world.qq.texts).toEqual(["第一句", "改口"]);
    expect(world.model.last.prompt).toContain('"还没打完的第二句"，但没有发');
  });
});

describe("while the account cannot speak", () => {
  it("a bubble is held, and goes out when it can", async () => {
    const world = await startWorld();
    world.model.script = goingOffline(world, say("等到了"));
    await world.private(1, "在吗");
    await world.pass(5 * MINUTE);
    expect(world.qq.texts).toEqual([]);
    await world.qq.online();
    await world.settle();
    expect(world.qq.texts).toEqual(["等到了"]);
  });

  it("a mute holds only that group, until it is lifted", async () => {
    const world = await startWorld({ pacing: true });
    const { chat } = await world.group(500, 1, "小满");
    await world.qq.events.silence(chat, world.clock.now() + 60 * MINUTE);
    await world.private(1, "在吗");
    await world.pass(MINUTE);
    await world.qq.events.silence(chat, null);
    await world.settle();
    expect(world.qq.attempts.map((attempt) => attempt.chat.kind)).toEqual(["private", "group"]);
  });

  it("a stale reply is cancelled, and its message is pending again, once", async () => {
    const world = await startWorld();
    world.model.script = goingOffline(world, say("过时了", "也过时了"));
    await world.private(1, "在吗");
    await world.pass(11 * MINUTE);
    expect(await world.status()).toMatchObject({ messages: { pending: 1 }, outbox: { cancelled: 2 } });
    await world.qq.online();
    await world.pass(11 * MINUTE);
    await world.qq.online();
    await world.pass(MINUTE);
    expect(await world.status()).toMatchObject({
      messages: { pending: 0 },
      outbox: { cancelled: 4 },
      usage: { calls: 2 },
    });
    expect(await world.alerts()).toEqual(["outbox:expired:qq:private:1"]);
    expect(world.qq.texts).toEqual([]);
  });

  it("a reply that was partly sent does not reopen its message", async () => {
    const world = await startWorld();
    world.model.next(say("一", "二"));
    world.qq.fate = goingOffline(world, undefined);
    await world.private(1, "在吗");
    await world.pass(11 * MINUTE);
    expect(await world.status()).toMatchObject({ messages: { pending: 0 }, outbox: { delivered: 1, cancelled: 1 } });
  });
});
