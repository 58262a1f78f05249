import { describe, expect, it } from "vitest";
import { DAY, HOUR } from "../../../../src/base/clock.js";
import { listen, say } from "../../../simulators/model.js";
import { startWorld } from "../../../support/world.js";

describe("an owner's commands", () => {
  it("work with no model call, asleep too, and stay out of prompts", async () => {
    const world = await startWorld({ owners: [9] });
    world.model.next({ ...say("晚安"), sleepPlan: { action: "sleep", wakeAt: "20:00" } });
    for (const words of ["睡吧", "/mute", "／Ｓｔａｔｕｓ "]) await world.private(9, words);
    expect(world.qq.texts.at(-1)).toMatch(/^睡着 → 2026-03-02 20:00，已静音\n待处理 0 条/);
    expect(world.model.calls).toHaveLength(1);
    for (const attempt of world.qq.attempts) await world.qq.echo(attempt);
    for (const words of ["/unmute", "/醒醒。"]) await world.private(9, words);
    expect(await world.status()).toMatchObject({ sleep: { asleep: false }, muted: false });
    await world.private(9, "早", { quotes: world.qq.attempts[2].platformId });
    expect(world.model.last.prompt).not.toMatch(/静音|\/mute/);
  });

  it("show what today has cost, where money is capped", async () => {
    const world = await startWorld({ owners: [9], budget: { costPerDay: 5 } });
    await world.private(9, "/status");
    expect(world.qq.texts[0]).toContain("花费 0.00 / 5");
  });

  it("that come from history do not lift a guard that was set since", async () => {
    const world = await startWorld({ owners: [9] });
    const missed = ["/unmute", "/optin"].map((words) => world.message("private", 9, 9, words, { fromHistory: true }));
    await world.pass(5000);
    for (const words of ["/mute", "/optout"]) await world.private(9, words);
    for (const message of missed) await world.hear(message);
    expect((await world.status()).muted).toBe(true);
    expect(await world.rows("conversations")).toContainEqual(expect.objectContaining({ peer: "9", optedOut: 1 }));
    await world.pass(5000);
    await world.private(9, "/unmute", { fromHistory: true });
    expect((await world.status()).muted).toBe(false);
  });

  it("are only talk from anyone else or in a group, and are not obeyed with stray words", async () => {
    const world = await startWorld({ owners: [9] });
    await world.private(1, "/mute", { name: "qq:9" });
    await world.group(500, 9, "/mute", { mention: true });
    await world.private(9, "/mute 是什么意思");
    expect([world.model.calls.length, (await world.status()).muted]).toEqual([2, false]);
  });

  it("are not obeyed again by a replay, nor when stale", async () => {
    const world = await startWorld({ owners: [9] });
    const muting = await world.private(9, "/mute");
    await world.private(9, "/unmute");
    await world.hear({ ...muting, fromHistory: true });
    await world.skip(2 * DAY);
    await world.private(9, "/mute", { sentAt: world.clock.now() - DAY, fromHistory: true });
    expect([world.qq.texts.length, (await world.status()).muted]).toEqual([2, false]);
  });
});

describe("opting out", () => {
  it("stops first messages to that person alone, until they opt in, and leaves replies", async () => {
    const world = await startWorld();
    world.model.next({ ...listen(), nextCheckAt: "+1h" }, { ...listen(), nextCheckAt: "+1h" });
    for (const user of [1, 2]) await world.private(user, "回头聊");
    await world.private(1, "/别找我");
    await world.private(1, "但可以回我");
    await world.live(DAY);
    await world.private(1, "/optin");
    expect(world.qq.attempts.map(({ chat, text }) => chat.peer + text[0])).toEqual(["1好", "1嗯", "2嗯", "1好", "1嗯"]);
  });

  it("cannot be used to make the account send without end", async () => {
    const world = await startWorld();
    for (let n = 0; n < 21; n++) await world.private(1, n % 2 ? "/optin" : "/optout");
    expect(world.qq.texts).toHaveLength(10);
    expect((await world.rows("conversations")).at(-1).optedOut).toBe(1);
    await world.skip(HOUR);
    await world.private(1, "/optin");
    expect(world.qq.texts).toHaveLength(11);
  });
});
