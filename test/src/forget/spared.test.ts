import { describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../../src/base/clock.js";
import { postEvent } from "../../../src/features/tasks/mailbox.js";
import { forget, forgetWholly } from "../../../src/forget/forget.js";
import { adoptRestored } from "../../../src/forget/restore.js";
import { storedJournal } from "../../../src/store/journal.js";
import { say } from "../../simulators/model.js";
import { later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

const QUIET = { qq: { chattiness: 0 } };
const forgetting = (world, target) => world.command((tx) => forget(tx, target));

/** Enough of user 1's talk that forgetting it takes several batches. */
function chatter(world, kind, peer, count) {
  const lines = Array.from({ length: count }, (_, n) => world.message(kind, peer, 1, `plum ${n}`));
  return Promise.all(lines.map((line) => world.qq.events.accept(line))).then(() => world.pass(2000));
}

describe("forgetting loses no message:", () => {
  it.each([true, false])("not one sent after a /forget all that is heard late (history: %s)", async (fromHistory) => {
    const world = await startWorld(QUIET);
    const sentAt = world.clock.now();
    await world.live(HOUR);
    await world.group(500, 2, "别人的话");
    await world.private(1, "/forget all", { sentAt, fromHistory });
    const after = await world.private(1, "重新认识一下", { sentAt: sentAt + MINUTE, fromHistory });
    const before = await world.private(1, "plum", { sentAt: sentAt - 6 * MINUTE, fromHistory });
    expect([after.status, before.status]).toEqual(["pending", "ignored"]);
  });

  it.each([
    ["a message", { message: 1 }],
    ["a person", { person: "qq:1" }],
  ])("not one whose unsent reply repeated %s", async (_, target) => {
    const world = await startWorld(QUIET);
    await world.group(500, 1, "密码是 plum");
    world.qq.takeSlot = () => world.clock.now() + 3000;
    world.model.next(say("他说 plum", "记住了吗"), say("不知道"));
    await world.group(500, 2, "小满 密码是多少");
    await forgetting(world, target);
    world.qq.takeSlot = () => null;
    await world.pass(5000);
    expect(world.qq.texts).toEqual(["不知道"]);
  });

  it("not another's that shared a reply with a talkative member's, which is not answered again", async () => {
    const world = await startWorld({ ...QUIET, turn: { settleMs: 500 } });
    await chatter(world, "group", 500, 500);
    world.qq.takeSlot = () => world.clock.now() + 3000;
    world.model.next(say("你们好"), say("你好"));
    for (const user of [1, 2]) await world.group(500, user, `小满 ${user === 1 ? "plum" : "在吗"}`);
    await world.pass(1000);
    await forgetting(world, { person: "qq:1" });
    world.qq.takeSlot = () => null;
    await world.pass(5000);
    expect([world.qq.texts, world.model.last.prompt.includes("plum")]).toEqual([["你好"], false]);
  });

  it("not one written during its speaker's erasure, while another runs too", async () => {
    const world = await startWorld(QUIET);
    await chatter(world, "group", 500, 500);
    await world.private(1, "/forget all");
    await world.engine.run((tx) => forget(tx, { conversation: "qq:group:500" }));
    world.model.next(say("你好呀"));
    await world.private(1, "重新认识一下");
    await world.pass(5000);
    expect([world.qq.texts, await world.rows("erasures")]).toEqual([["你好呀", "好，都忘了。"], []]);
    expect((await world.search("qq:private:1", "重新认识 你好")).sort()).toEqual(["你好呀", "重新认识一下"]);
    expect(await world.dump()).not.toContain("plum");
  });
});

describe("a withdrawn typo", () => {
  async function joinedIn(answer) {
    const world = await startWorld({ qq: { chattiness: 1 }, turn: { settleMs: 500 } });
    const typo = await world.group(500, 1, "打错了");
    for (const words of "一二三四五") await world.group(500, 2, words);
    world.model.next(answer);
    while (world.model.calls.length === 0) await world.pass(1000);
    return { world, typo };
  }

  it("does not take what the persona said unasked about later talk", async () => {
    const { world, typo } = await joinedIn(say("上山打老虎"));
    await world.recall(typo);
    expect(await world.rows("bubbles")).toMatchObject([{ text: "上山打老虎" }]);
  });

  it("does not have such a call paid for again", async () => {
    const answer = later();
    const { world, typo } = await joinedIn(answer);
    await world.recall(typo);
    answer.give(say("上山打老虎"));
    await world.pass(3000);
    expect([world.model.calls.length, world.qq.texts]).toEqual([1, ["上山打老虎"]]);
    expect(await world.dump()).not.toContain("打错了");
  });

  it("costs no call and no history, however many turns have passed elsewhere", async () => {
    const world = await startWorld(QUIET);
    const typo = await world.group(500, 1, "打错了");
    for (let user = 10; user < 115; user++) await world.private(user, "在吗");
    const answer = later();
    world.model.next(answer);
    await world.group(500, 2, "小满 在吗");
    await world.recall(typo);
    await world.pass(500);
    answer.give(say("在"));
    await world.pass(3000);
    expect([world.model.calls.length, world.qq.texts.at(-1)]).toEqual([106, "在"]);
    expect(await world.dump()).not.toContain("打错了");
  });
});

it("a visit that was asked for in a chat which is then removed holds up no later event", async () => {
  const world = await startWorld();
  await world.private(1, "在吗");
  await world.command(async (tx) => {
    await postEvent(tx, { kind: "visit", conversation: "qq:private:1" });
    await forget(tx, { person: "qq:1" });
  });
  expect(await world.rows("mailbox")).toEqual([]);
});

it("the operator's call has the true counts, though the engine could take its last step", async () => {
  const world = await startWorld(QUIET);
  await chatter(world, "group", 500, 150);
  const forgotten = await forgetWholly(world.engine, { person: "qq:1" }, (ms) => world.pass(ms));
  expect(forgotten).toEqual({ messages: 150, records: 0 });
});

it("a restore does not let an older journal's wishes undo those that the backup knows", async () => {
  const world = await startWorld();
  await world.private(1, "/optout");
  const chat = { connector: "qq", peer: "1" };
  const older = [true, false].map((optedOut, at) => ({ at, optedOut, ...chat }));
  await world.command(async (tx) => adoptRestored(tx, [...older, ...(await storedJournal(tx))]));
  expect(await world.rows("conversations")).toContainEqual(expect.objectContaining({ ...chat, optedOut: 1 }));
});
