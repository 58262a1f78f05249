import { describe, expect, it } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../../src/base/clock.js";
import { verbatim } from "../../../src/base/text.js";
import { endpoint, failing } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

const LIFTED = { budget: { turnsPerPersonPerHour: null, tokensPerDay: null } };

/** Answers each reply with the next of `texts`, until the persona stops. Returns how many turns that took. */
async function parrot(world, write, texts, delay = SECOND) {
  await write("我先走了");
  for (let heard = 0; heard < world.qq.attempts.length && heard < 12; heard++) {
    await world.skip(delay);
    await write(texts[heard % texts.length]);
  }
  return world.model.calls.length;
}

describe("a speaker who answers each reply with the same words", () => {
  it.each([
    ["in private", {}, ["现在不方便"], SECOND],
    ["slowly", {}, ["现在不方便"], 3 * MINUTE],
    ["with two lines by turns", {}, ["现在不方便", "稍后联系"], SECOND],
    ["as an owner", { owners: ["qq:7"] }, ["现在不方便"], SECOND],
  ])("%s costs four turns, with the caps lifted", async (_, settings, texts, delay) => {
    const world = await startWorld({ ...LIFTED, ...settings });
    expect(await parrot(world, (words) => world.private(7, words), texts, delay)).toBe(4);
    expect(await world.status()).toMatchObject({ messages: { pending: 0 }, alerts: [{ cause: "cap:rally:qq:7" }] });
    await world.private(7, "回来了");
    expect(world.model.calls).toHaveLength(5);
  });

  it("keeps nobody else in a group from being answered", async () => {
    const world = await startWorld(LIFTED);
    expect(await parrot(world, (words) => world.group(5, 7, words, { mention: true }), ["我还不会聊天"])).toBe(4);
    await world.group(5, 8, "我还不会聊天", { mention: true });
    expect(world.model.calls).toHaveLength(5);
  });

  it("costs nothing where the platform says that it is a machine", async () => {
    const world = await startWorld();
    await world.private(7, "现在不方便", { isAutomatic: true });
    await world.group(5, 7, "欢迎小满", { mention: true, isAutomatic: true });
    expect(await world.status()).toMatchObject({ messages: { accepted: 2, pending: 0 }, usage: { calls: 0 } });
  });

  it("is not someone who asks again for want of an answer, or sends picture after picture", async () => {
    const world = await startWorld(LIFTED);
    for (let n = 0; n < 6; n++) await world.private(7, [{ kind: "media", media: "image" }]);
    world.model.script = () => ({ replyPlan: { action: "listen" } });
    for (let n = 0; n < 6; n++) await world.private(8, "在吗");
    expect(world.model.calls).toHaveLength(12);
  });
});

describe("a chat that takes no reply", () => {
  it.each([
    ["refused", 3],
    ["unknown", 6],
  ])(
    "stops costing turns when they are %s, is tried now and then, and goes on once one arrives",
    async (kind, paid) => {
      const world = await startWorld(LIFTED);
      world.qq.fate = ({ chat }) => (chat.kind === "group" ? { kind, reason: verbatim("no") } : undefined);
      for (let user = 1; user <= 10; user++) await world.group(5, user, "说话呀", { mention: true });
      expect(world.model.calls).toHaveLength(paid);
      expect(await world.alerts()).toContain("outbox:refused:qq:group:5");
      await world.private(1, "在吗");
      expect(world.qq.attempts.at(-1).chat.kind).toBe("private");

      await world.skip(5 * MINUTE);
      await world.group(5, 11, "还在吗", { mention: true });
      expect(world.model.calls).toHaveLength(paid + 2);

      world.qq.fate = () => undefined;
      await world.skip(HOUR);
      await world.group(5, 12, "好了吗", { mention: true });
      expect(world.model.calls).toHaveLength(paid + 4);
      expect(await world.alerts()).not.toContain("outbox:refused:qq:group:5");
    },
  );
});

describe("failed turns", () => {
  it("raise an alert at the third within an hour", async () => {
    const world = await startWorld();
    world.model.script = () => "服务繁忙";
    await world.private(1, "一");
    await world.skip(HOUR);
    await world.private(1, "二");
    await world.private(1, "三");
    expect(await world.alerts()).toEqual([]);
    await world.private(2, "四");
    expect(await world.alerts()).toEqual(["turns:failing"]);
  });

  it.each([
    ["another model", endpoint("other"), "bad_request"],
    ["another form of request", endpoint("main", { revision: "2" }), "broken"],
    ["an address that answers", endpoint("other"), "busy"],
  ])("are tried again when %s is saved, and not at any other save or restart", async (_, corrected, kind) => {
    const world = await startWorld({}, ({ model }) =>
      model.endpoints.splice(0, 1, endpoint("main", { revision: "1" })),
    );
    world.model.next(failing(kind));
    await world.private(1, "在吗");
    await world.engine.updateSettings(world.settings);
    await world.restart();
    expect(world.model.calls).toHaveLength(1);
    world.model.endpoints = [corrected];
    await world.engine.updateSettings(world.settings);
    await world.settle();
    expect(world.qq.texts).toEqual(["嗯"]);
  });
});
