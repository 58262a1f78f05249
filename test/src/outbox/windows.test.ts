import { describe, expect, it } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../../src/base/clock.js";
import { verbatim } from "../../../src/base/text.js";
import { fitWords } from "../../../src/outbox/fit.js";
import { resolveBubble } from "../../../src/outbox/resolve.js";
import { say } from "../../simulators/model.js";
import { later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

const LISTEN = { replyPlan: { action: "listen" } };

/** Has a message come with a window whose handle is its own words. */
function hear(world, kind, user, words, { ms = 5 * MINUTE, maxBubbles = 2, limits = {}, ...more } = {}) {
  const window = { handle: JSON.stringify(words), closesAt: world.clock.now() + ms, maxBubbles };
  const options = { window, limits: { needsWindow: true, ...limits }, ...more };
  return world.hear(world.message(kind, kind === "private" ? user : 9, user, words, options));
}

const sent = (world) => world.qq.attempts.map(({ text, window }) => [text, JSON.parse(window.handle), window.number]);

describe("a reply window", () => {
  it("takes as many bubbles as it allows, numbered once, with the rest merged and links taken out", async () => {
    const world = await startWorld();
    let tries = 0;
    world.qq.fate = () => (tries++ === 0 ? { kind: "not_sent", reason: verbatim("too fast") } : undefined);
    world.model.next(say("一", "看 https://example.com/a?b=1这个", "三"));
    await hear(world, "private", 1, "在吗", { limits: { barsLinks: true } });
    await world.pass(5 * SECOND);
    expect(world.model.last.prompt).toContain("发不了链接");
    expect(sent(world)).toEqual([
      ["一", "在吗", 1],
      ["一", "在吗", 1],
      ["看 这个\n三", "在吗", 2],
    ]);
  });

  it("leaves a trace of a reply that was nothing but a barred link", async () => {
    const world = await startWorld();
    world.model.next(say("https://example.com/a"));
    await hear(world, "private", 1, "链接呢", { limits: { barsLinks: true } });
    expect([world.qq.texts, (await world.status()).outbox.cancelled]).toEqual([[], 1]);
  });

  it("is never gone round: a late reply is cancelled, no second call is paid for, and the operator is told", async () => {
    const world = await startWorld();
    const answer = later();
    world.model.next(answer);
    await hear(world, "private", 1, "在吗", { ms: 20 * SECOND });
    await world.pass(21 * SECOND);
    answer.give(say("在"));
    await world.pass(5 * SECOND);
    expect([world.qq.texts, world.model.calls.length]).toEqual([[], 1]);
    expect(await world.status()).toMatchObject({ messages: { pending: 0 }, outbox: { cancelled: 1 } });
    expect(await world.alerts()).toEqual(["window:qq:private:1"]);
  });

  it("carries the persona's own timer and a command's answer while open, and bars the timer after", async () => {
    const world = await startWorld({ life: { minIntervalMinutes: 1 } });
    world.model.next({ ...say("等下"), nextCheckAt: "+2m" }, { ...say("好了"), nextCheckAt: "+1h" });
    await hear(world, "private", 1, "帮我看看");
    await world.live(2 * HOUR);
    await hear(world, "private", 2, "/help");
    expect(sent(world).map((each) => each.slice(1))).toEqual([
      ["帮我看看", 1],
      ["帮我看看", 2],
      ["/help", 1],
    ]);
    expect(world.model.calls).toHaveLength(2);
  });

  it("pays for no timer's turn once its bubbles are used up", async () => {
    const world = await startWorld({ life: { minIntervalMinutes: 1 } });
    world.model.next({ ...say("等下", "马上"), nextCheckAt: "+2m" });
    await hear(world, "private", 1, "帮我看看");
    await world.live(3 * MINUTE);
    expect(world.model.calls).toHaveLength(1);
  });

  it("gives the operator's second try a new number, until it closes", async () => {
    const world = await startWorld();
    world.qq.fate = () => ({ kind: "unknown", reason: verbatim("timeout") });
    await hear(world, "comments", 1, "好看", { maxBubbles: 1, isAddressed: true });
    await world.command((tx) => resolveBubble(tx, 1, "resend"));
    expect(world.qq.attempts.map(({ window }) => window.number)).toEqual([1, 2]);
    await world.skip(5 * MINUTE);
    await expect(world.command((tx) => resolveBubble(tx, 2, "resend"))).rejects.toThrow("time to reply has passed");
  });

  it("is not there on a source that only receives, so nothing is owed or paid", async () => {
    const world = await startWorld({ qq: { chattiness: 1 } });
    await world.hear(world.message("live", 9, 1, "小满你好", { limits: { needsWindow: true }, isAddressed: true }));
    await world.pass(MINUTE);
    expect([(await world.status()).messages, world.model.calls]).toEqual([{ accepted: 1, pending: 0 }, []]);
  });

  it.each(["见 b23.tv/x1 吧", "见 www.example.cn 吧", "见 HTTP://A.B/c 吧"])("takes the link out of %s", (text) => {
    const frame = { maxTextLength: 100, maxBubbles: 1, barsLinks: true };
    expect(fitWords([{ text, quotes: null, mentions: [] }], frame)[0].text).toBe("见  吧");
  });
});

describe("a comment area", () => {
  it("answers each comment under itself, knowing the title and what was replied to, and never writes first", async () => {
    const world = await startWorld({ turn: { settleMs: 500 }, life: { minIntervalMinutes: 1 } });
    world.model.script = ({ prompt }) => ({ ...say(/→.*"(.*)"/.exec(prompt)[1], "呀"), nextCheckAt: "+1m" });
    const comment = { maxBubbles: 1, isAddressed: true, chatTitle: "阳台上的番茄" };
    await hear(world, "comments", 1, "甲", { ...comment, quotes: "gone", quotedText: "楼主浇水太多" });
    await hear(world, "comments", 2, "乙", comment);
    await hear(world, "comments", 1, "丙", comment);
    await world.live(4 * MINUTE);
    expect(sent(world)).toEqual(["甲", "乙", "丙"].map((words) => [`${words}\n呀`, words, 1]));
    expect(world.model.calls[0].prompt).toMatch(/"阳台上的番茄" 下面的公开评论区.*\[回复的是 "楼主浇水太多"\]/s);
  });

  it("pays once for each comment of a backlog that is slow to go out", async () => {
    const world = await startWorld({ outbox: { deadlineMinutes: 1 } });
    world.qq.takeSlot = () => {
      const freeAt = (world.qq.attempts.at(-1)?.at ?? 0) + 30 * SECOND;
      return freeAt > world.clock.now() ? freeAt : null;
    };
    for (let user = 1; user <= 6; user++) await hear(world, "comments", user, "好看", { ms: HOUR, isAddressed: true });
    await world.live(3 * MINUTE);
    expect([world.qq.attempts.length, world.model.calls.length]).toEqual([6, 6]);
  });

  it("does not offer a comment that is turned away for as long as its window lasts", async () => {
    const world = await startWorld({ outbox: { deadlineMinutes: 1 } });
    world.qq.fate = () => ({ kind: "not_sent", reason: verbatim("a risk check") });
    await hear(world, "comments", 1, "好看", { ms: HOUR, isAddressed: true });
    await world.live(3 * MINUTE);
    expect((await world.status()).outbox).toMatchObject({ pending: 0, cancelled: 2 });
  });

  it("keeps no copy of a withdrawn comment in a reply to it", async () => {
    const world = await startWorld();
    const first = await hear(world, "comments", 1, "说漏了");
    await world.recall(first);
    await hear(world, "comments", 2, "什么", { quotes: first.platformId, quotedText: "说漏了", isAddressed: true });
    expect(world.model.last.prompt).not.toContain("说漏了");
  });
});

describe("a live room", () => {
  const gift = (label) => [{ kind: "media", media: "gift", label }];

  it("tells the turn its length, and leaves unsaid what does not fit", async () => {
    const world = await startWorld();
    world.model.next(say("一二三四五，六七八九十，甲乙丙丁戊"));
    await hear(world, "live", 1, "小满数数", { limits: { maxTextLength: 6 } });
    expect(world.model.last.prompt).toContain("最多 6 个字");
    expect(world.qq.texts).toEqual(["一二三四五，", "六七八九十，"]);
    expect((await world.status()).outbox.cancelled).toBe(1);
  });

  it("thanks a burst of gifts in one turn, once a giver", async () => {
    const world = await startWorld();
    for (const user of [1, 1, 2, 1]) {
      await hear(world, "live", user, gift("小花花 ×1"), { isAddressed: true });
      await world.pass(SECOND);
    }
    await world.pass(10 * SECOND);
    expect(world.model.calls).toHaveLength(1);
    expect(world.model.last.prompt.match(/→ .*\[礼物 "小花花 ×1"\]/g)).toHaveLength(2);
  });

  it("thanks a gift whose giver's last one could no longer be thanked", async () => {
    const world = await startWorld();
    await world.qq.offline();
    await hear(world, "live", 1, gift("小花花 ×1"), { isAddressed: true });
    await world.live(6 * MINUTE);
    await hear(world, "live", 1, gift("舰长 ×1"), { isAddressed: true });
    await world.qq.online();
    await world.pass(10 * SECOND);
    expect(world.model.last?.prompt).toMatch(/→ .*舰长/);
  });

  it("keeps to its own cap however often it is called, and still reaches a paid message", async () => {
    const world = await startWorld({ qq: { liveCallsPerHour: 20, chattiness: 1 } });
    world.model.script = () => LISTEN;
    for (let n = 0; n < 30; n++) {
      await hear(world, "live", n, n % 2 ? "小满小满" : "哈哈", { ms: 30 * SECOND });
      if (n === 3) await hear(world, "live", 99, "生日快乐", { ms: 10 * MINUTE, isAddressed: true });
      await world.skip(6 * SECOND);
    }
    await world.private(1, "在吗");
    const calls = world.model.calls.filter(({ prompt }) => prompt.includes("直播间"));
    expect([calls.length, world.model.calls.length]).toEqual([4, 5]);
    expect(calls[1].prompt).toMatch(/→ .*生日快乐/);
  });

  it("does not spend the hour in a long rush, so that a later paid message is reached", async () => {
    const world = await startWorld({ qq: { liveCallsPerHour: 18 } });
    world.model.script = () => LISTEN;
    for (let n = 0; n < 20; n++) {
      await hear(world, "live", n, "小满小满", { ms: MINUTE });
      await world.skip(MINUTE);
    }
    await hear(world, "live", 99, "生日快乐", { ms: 10 * MINUTE, isAddressed: true });
    await world.live(10 * MINUTE);
    expect(world.model.last.prompt).toMatch(/→ .*生日快乐/);
  });

  it("consolidates only what a turn dealt with", async () => {
    const world = await startWorld({ qq: { chattiness: 0 } });
    await hear(world, "live", 1, "路过");
    await hear(world, "live", 2, "小满晚上好");
    await world.consolidate();
    expect(["路过", "晚上好"].map((words) => world.model.consolidations[0].prompt.includes(words))).toEqual([
      false,
      true,
    ]);
  });
});

describe("a connector", () => {
  it("has its alert say why it is offline now, and logs each reason once", async () => {
    const world = await startWorld();
    for (const problem of ["Off.", "Not logged in.", "Not logged in."])
      await world.qq.events.report({ state: "offline", problem: verbatim(problem), fix: verbatim("Mend it.") });
    expect((await world.status()).alerts.map(({ problem }) => problem)).toEqual(["qq: Not logged in."]);
    expect(world.logs.filter(({ level }) => level === "warn")).toHaveLength(2);
  });

  it("holds a bubble unsubmitted until it has a slot", async () => {
    const world = await startWorld();
    const at = world.clock.now() + 30 * SECOND;
    world.qq.takeSlot = () => (world.clock.now() < at ? at : null);
    await world.private(1, "在吗");
    await world.restart();
    await world.live(MINUTE);
    expect(world.qq.attempts.map((attempt) => attempt.at)).toEqual([at]);
  });

  it("is asked three times for proof of an unknown bubble, and once if the process was down meanwhile", async () => {
    const world = await startWorld();
    world.qq.fate = ({ chat }) => (chat.peer === "1" ? { kind: "unknown", reason: verbatim("timeout") } : later());
    await world.private(1, "在吗");
    await world.live(10 * MINUTE);
    await world.private(2, "在吗");
    await world.crash();
    world.clock.jump(HOUR);
    await world.start();
    await world.live(10 * MINUTE);
    expect(world.qq.sought.map(({ after }) => after / SECOND)).toEqual([5, 30, 120, 3600]);
  });
});
