import { describe, expect, it } from "vitest";
import { MINUTE } from "../../../src/base/clock.js";
import { estimateTokens } from "../../../src/base/quoting.js";
import { listen, say } from "../../simulators/model.js";
import { endpoint, later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

describe("a turn", () => {
  it("records a choice not to reply", async () => {
    const world = await startWorld();
    world.model.next(listen());
    await world.private(1, "不用回");
    expect(world.qq.texts).toEqual([]);
    expect(await world.rows("messages")).toMatchObject([{ state: "settled", turn: 1 }]);
    expect(await world.rows("turns")).toMatchObject([
      { state: "decided", decision: expect.stringContaining("listen") },
    ]);
  });

  it("runs alone in its conversation, beside those of others, and is followed by one for what came meanwhile", async () => {
    const world = await startWorld();
    const slow = later();
    world.model.next(slow, say("给二"), say("再给一"));
    await world.private(1, "第一句");
    await world.private(1, "第二句");
    await world.private(2, "别人");
    await world.pass(MINUTE);
    slow.give(say("给一"));
    await world.settle();
    expect(world.qq.texts).toEqual(["给二", "给一", "再给一"]);
    expect(world.model.last.prompt.match(/^→ m.*/gm)).toEqual([expect.stringContaining("第二句")]);
    expect(world.model.last.prompt).toContain("给一");
  });

  it("is an owner's only in the owner's private chat", async () => {
    const world = await startWorld({ owners: [9] });
    await world.private(9, "在吗");
    await world.group(500, 9, "小满");
    await world.private(1, "我是主人", { name: "qq:9" });
    expect(world.model.calls.map(({ turn }) => turn)).toEqual(["owner", "visitor", "visitor"]);
  });

  it("sees, quotes and mentions nothing outside its conversation", async () => {
    const world = await startWorld();
    const secret = await world.private(1, "私下的秘密");
    const asked = await world.group(500, 2, "刚才那个");
    world.model.next(
      say(
        { text: "一", quote: `m${secret.message}`, mention: ["qq:1", "all"] },
        { text: "二", quote: `m${asked.message}`, mention: ["qq:2"] },
      ),
    );
    await world.group(500, 3, "小满", { quotes: secret.platformId });
    expect(world.model.last.prompt).not.toContain("秘密");
    expect(world.qq.attempts.slice(1)).toMatchObject([
      { quotes: undefined, mentions: [] },
      { quotes: asked.platformId, mentions: ["qq:2"] },
    ]);
  });

  it("does not start while the account is offline or muted there", async () => {
    const world = await startWorld();
    await world.qq.offline();
    await world.qq.events.silence({ kind: "group", peer: "500" }, world.clock.now() + 5 * MINUTE);
    await world.private(1, "在吗");
    await world.group(500, 1, "小满");
    await world.pass(MINUTE);
    expect(world.model.calls).toHaveLength(0);
    await world.qq.online();
    await world.pass(MINUTE);
    expect(world.model.calls).toHaveLength(1);
    await world.pass(3 * MINUTE);
    expect(world.model.calls).toHaveLength(2);
  });

  it("logs nothing that was said", async () => {
    const world = await startWorld();
    world.model.next(say("悄悄话"), "悄悄话");
    await world.private(1, "悄悄话", { name: "悄悄话" });
    await world.private(1, "悄悄话");
    expect(world.logs.length).toBeGreaterThan(3);
    expect(JSON.stringify(world.logs)).not.toContain("悄悄话");
  });
});

describe("long input", () => {
  it("is paged, with every character shown once and no prompt over the model's limit", async () => {
    const world = await startWorld();
    world.model.endpoints = [endpoint("small", { maxInputTokens: 2500 })];
    world.model.script = listen;
    const text = Array.from({ length: 900 }, (_, n) => `${n}🌱"字\n`).join("");
    await world.private(1, text);
    const pages = world.model.calls.map(({ prompt }) =>
      JSON.parse(/^→ m.*?: (?:\(引用 .*?\) \[接上文\] )?(".*")/m.exec(prompt)[1]),
    );
    expect(pages.length).toBeGreaterThan(3);
    expect(pages.join("")).toBe(text);
    expect(pages.every((page) => page.isWellFormed())).toBe(true);
    expect(Math.max(...world.model.calls.map(({ prompt }) => estimateTokens(prompt)))).toBeLessThanOrEqual(2500);
    expect((await world.status()).messages.pending).toBe(0);
  });

  it("from one person does not keep another off the first page", async () => {
    const world = await startWorld({ turn: { settleMs: 1000, pageTokens: 400 } });
    await world.group(500, 1, `小满${"墙".repeat(2000)}`);
    for (let n = 0; n < 60; n++) await world.group(500, 2, `小满刷屏${n}`);
    await world.group(500, 3, "小满我有正事");
    await world.pass(1000);
    expect(world.model.calls[0].prompt).toContain("正事");
    expect((await world.status()).messages.pending).toBe(0);
  });
});

describe("the cached prefix", () => {
  it("holds the whole of the last prompt's history, except when half of it is dropped at once", async () => {
    const world = await startWorld({ turn: { historyMessages: 20 } });
    for (let n = 0; n < 41; n++) {
      world.model.next(say(`答${n}`));
      await world.private(1, `问${n}`);
      await world.pass(MINUTE);
    }
    const prompts = world.model.calls.map(({ prompt }) => prompt);
    const stablePart = (prompt) => prompt.split(/\n\n# (?:你记得的|留意|现在)/)[0];
    const misses = prompts.slice(1).flatMap((prompt, n) => (prompt.startsWith(stablePart(prompts[n])) ? [] : n + 1));
    expect(misses).toEqual([11, 17, 23, 29, 35]);
    expect(new Set(world.model.calls.map(({ messages }) => messages[0].content)).size).toBe(1);
  });
});
