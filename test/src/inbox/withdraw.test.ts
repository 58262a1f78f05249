import { describe, expect, it } from "vitest";
import { verbatim } from "../../../src/base/text.js";
import { StoreUnavailable } from "../../../src/store/faults.js";
import { say } from "../../simulators/model.js";
import { failing, later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

describe("a withdrawn message", () => {
  it("opens no turn if it goes before the burst settles", async () => {
    const world = await startWorld({ turn: { settleMs: 1000 } });
    await world.recall(await world.private(1, "发错了"));
    await world.pass(3000);
    expect(world.model.calls).toEqual([]);
    expect((await world.status()).messages.pending).toBe(0);
  });

  it("goes once the store is back, if it is withdrawn in an outage, in which a friend request waits too", async () => {
    const world = await startWorld();
    const { chat, platformId } = await world.group(500, 1, "密码是一二三");
    let isDown = false;
    const write = (change) =>
      isDown ? Promise.reject(new StoreUnavailable(verbatim("It is away."))) : world.store.write(change);
    await world.crash();
    await world.start({ store: { ...world.store, write } });
    isDown = true;
    const request = { kind: "friend", peer: "2", speaker: "qq:2", comment: "", key: "a", handle: "a" } as const;
    const told = [world.qq.events.withdraw(chat, platformId), world.qq.events.request(request)];
    await world.pass(15_000);
    isDown = false;
    await world.pass(2000);
    await Promise.all(told);
    expect(await world.dump()).not.toContain("一二三");
    expect(await world.rows("requests")).toHaveLength(1);
  });

  it("leaves later prompts, quotes of it included, and does not return with a replay", async () => {
    const world = await startWorld();
    const secret = await world.group(500, 1, "密码是一二三");
    await world.group(500, 2, "快撤回", { quotes: secret.platformId });
    await world.recall(secret);
    await world.hear({ ...secret, fromHistory: true });
    await world.group(500, 2, "小满看到了吗");
    expect(world.model.last.prompt).toContain("快撤回");
    expect(world.model.last.prompt).not.toContain("一二三");
  });

  it("is never shown if its recall overtook it", async () => {
    const world = await startWorld();
    const message = world.message("private", 1, 1, "发错了");
    await world.recall(message);
    expect(await world.hear(message)).toMatchObject({ status: "recalled" });
    expect(world.model.calls).toEqual([]);
  });

  it.each([
    [{ kind: "text", text: "一二三" }, "recalled"],
    [{ kind: "media", media: "forward", label: "一二三" }, "context"],
  ])("is told from a blank in history only if it had words: %j", async (segment, state) => {
    const world = await startWorld();
    const message = { ...world.message("group", 500, 1, ""), segments: [segment] };
    await world.qq.events.withdraw(message.chat, message.platformId, "blank");
    await world.hear(message);
    expect(await world.rows("messages")).toMatchObject([{ state: "context" }]);
    await world.qq.events.withdraw(message.chat, message.platformId, "blank");
    expect((await world.rows("messages"))[0]).toMatchObject({ state });
  });

  it("gets no answer if it goes during the call", async () => {
    const world = await startWorld();
    const answer = later();
    world.model.next(answer);
    await world.recall(await world.private(1, "发错了"));
    answer.give(say("看到了"));
    await world.pass(1000);
    expect(world.qq.texts).toEqual([]);
  });

  it("cancels an unsent answer to it alone, and not one that answers more", async () => {
    const world = await startWorld({ pacing: true, turn: { settleMs: 100 } });
    world.model.script = ({ prompt }) => say(prompt.includes("独自") ? "不该发" : "照常发");
    const alone = await world.private(1, "独自");
    const oneOfTwo = await world.private(2, "第一");
    await world.private(2, "第二");
    await world.pass(200);
    await world.recall(alone);
    await world.recall(oneOfTwo);
    await world.pass(10_000);
    expect(world.qq.texts).toEqual(["照常发"]);
    expect((await world.status()).outbox).toMatchObject({ cancelled: 1, delivered: 1 });
  });

  it("clears a turn that had failed for it alone", async () => {
    const world = await startWorld();
    world.model.next(failing("broken"));
    await world.recall(await world.private(1, "发错了"));
    expect((await world.status()).turns.failed).toBe(0);
  });
});
