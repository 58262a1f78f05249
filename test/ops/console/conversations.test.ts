import { describe, expect, it } from "vitest";
import { DAY } from "../../../src/base/clock.js";
import { verbatim } from "../../../src/base/text.js";
import { getConversation } from "../../../src/chat/conversations.js";
import { noteSent } from "../../../src/outbox/refusals.js";
import { listen, say } from "../../simulators/model.js";
import { consoleOf, lacksChromium } from "../../support/console.js";
import { failing, later, withUsage } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

async function open(settings = {}) {
  const world = await startWorld({ qq: { chattiness: 0 }, ...settings });
  const api = await consoleOf(world);
  const rowsOf = async (id) => (await api.read("conversations/transcript", { id })).rows.toReversed();
  return {
    ...api,
    world,
    rowsOf,
    turn: (id) => api.read("conversations/turn", { id }),
    whyOf: async (id) => (await rowsOf(id)).findLast((row) => row.message).message.unsettled,
  };
}

describe("the list", () => {
  it("is by latest activity, with self turns, and is searched by name or id", async () => {
    const { world, read } = await open({ life: { bedtime: "12:01" } });
    const ids = async (q = "") => (await read("conversations/list", { q })).rows.map(({ id }) => id);
    expect(await ids()).toEqual([]);
    await world.private(1, "一", { name: "Ann" });
    await world.live(90_000);
    world.model.next(failing("broken"));
    await world.group(500, 2, "小满", { chatTitle: "100% 闲聊" });
    expect((await read("conversations/list")).rows).toMatchObject([
      { id: "qq:group:500", pending: 1, hasFailed: true, last: [{ text: "小满" }] },
      { id: "self", last: [] },
      { id: "qq:private:1", title: "Ann", pending: 0, hasFailed: false },
    ]);
    expect([await ids("aNN"), await ids(":500"), await ids("%"), await ids("_")]).toEqual([
      ["qq:private:1"],
      ["qq:group:500"],
      ["qq:group:500"],
      [],
    ]);
  });
});

describe("a transcript", () => {
  it("pages back through messages, turns and bubbles that share a time, each once", async () => {
    const { world, read } = await open({ budget: { turnsPerPersonPerHour: null }, owners: [1] });
    world.qq.fate = () => ({ kind: "refused", reason: verbatim("no") });
    for (let n = 0; n < 22; n++) {
      // Otherwise the refusals would pause the chat's turns.
      await world.command(async (tx) => n > 0 && noteSent(tx, await getConversation(tx, "qq:private:1")));
      await world.private(1, `第 ${n} 句`);
      if (n % 9 === 0) await world.pass(2000);
    }
    await world.pass(60_000);
    const rows = [];
    for (let cursor = {}; cursor; ) {
      const page = await read("conversations/transcript", { id: "qq:private:1", ...cursor });
      rows.push(...page.rows);
      cursor = page.next && { cursor: page.next };
    }
    expect(rows.length).toBeGreaterThan(60);
    for (const kind of ["message", "turn", "bubble"]) {
      const stored = (await world.rows(`${kind}s`)).map(({ id }) => id);
      expect(rows.flatMap((row) => row[kind]?.id ?? [])).toEqual(stored.reverse());
    }
  });

  it("names mentions and quotes, and shows what was withdrawn, let pass or not delivered", async () => {
    const { world, rowsOf } = await open();
    const first = await world.group(500, 1, "看这个", { name: "阿禾" });
    await world.pass(3000);
    await world.recall(await world.group(500, 3, "说错了"));
    world.model.next(listen(), say("也许到了"));
    await world.group(500, 2, [{ kind: "mention", speaker: "qq:1" }], { mention: true, quotes: first.platformId });
    await world.pass(1000);
    world.qq.fate = () => ({ kind: "unknown", reason: verbatim("timed out") });
    await world.group(500, 2, "小满");
    expect(await rowsOf("qq:group:500")).toMatchObject([
      { message: { unsettled: "not_addressed" } },
      { message: { state: "recalled", segments: [] } },
      { message: { segments: [{ media: "withdrawal" }], unsettled: null } },
      { message: { turn: 1, segments: [{ name: "小满" }, { name: "阿禾" }], quoted: { name: "阿禾" } } },
      { turn: { decision: { replyPlan: { action: "listen" } } } },
      { message: { addressed: "name" } },
      { turn: { id: 2 } },
      { bubble: { state: "unknown", text: "也许到了" } },
    ]);
  });

  it("says why a message has had no turn", async () => {
    const { world, whyOf } = await open({ owners: [9], budget: { turnsPerPersonPerHour: 1 } });
    world.model.next(listen(), failing("broken"), later(), {
      ...listen(),
      sleepPlan: { action: "sleep", wakeAt: "+8h" },
    });
    for (const user of [1, 1, 2, 3]) await world.private(user, "在吗");
    await world.private(4, "很久以前", { sentAt: world.clock.now() - DAY });
    await world.private(9, "睡吧");
    await world.private(5, "在吗");
    const reasons = await Promise.all([1, 2, 3, 4, 5].map((user) => whyOf(`qq:private:${user}`)));
    expect(reasons).toEqual(["cap", "failed", "deciding", "late", "sleep"]);
  });

  it("refuses a conversation, a cursor or a turn that is not there", async () => {
    const { read, rowsOf, turn } = await open();
    await expect(rowsOf("qq:group:1")).rejects.toThrow("409 There is no such conversation");
    await expect(read("conversations/transcript", { id: "self", cursor: "x" })).rejects.toThrow("400");
    await expect(turn(1)).rejects.toThrow("409 There is no such turn");
  });
});

describe("a turn's explanation", () => {
  it("has each call's prompt, answer and usage, with the memories and tools, until the prompts expire", async () => {
    const { world, turn } = await open();
    await world.learn(world.group(500, 1, "一"), "爱爬山");
    const raw = { prompt_tokens: 7, completion_tokens: 3 };
    world.model.next(
      withUsage({ tools: [{ name: "memory.search", arguments: { query: "爬山" } }] }, null),
      withUsage(say("去爬山"), { raw, input: 7, cachedInput: null, output: 3 }),
    );
    await world.private(1, "周末干嘛");
    const promptOf = ({ messages: [system, user] }) => ({ system: system.content, text: user.content });
    const [first, second] = world.model.calls.map((call) => promptOf(call as never));
    expect(await turn(1)).toMatchObject({
      pending: [{ addressed: "private", segments: [{ text: "周末干嘛" }] }],
      records: [{ id: 1, text: "爱爬山" }],
      tools: [{ name: "memory.search", state: "ran" }],
      bubbles: [{ text: "去爬山", state: "delivered" }],
      calls: [
        { usage: null, prompt: first },
        { usage: { input: 7, output: 3 }, prompt: { ...second, answer: JSON.stringify(say("去爬山")) } },
      ],
    });
    expect(world.model.calls).toHaveLength(2);
    await world.live(3 * DAY + 60_000);
    expect((await turn(1)).calls).toMatchObject([{ prompt: "expired" }, { prompt: "expired" }]);
  });

  it("shows an unusable answer with its fix, and the turn is retried once", async () => {
    const { world, turn, act } = await open();
    world.model.next("不是 JSON");
    await world.private(1, "在吗");
    expect(await turn(1)).toMatchObject({
      state: "failed",
      fix: expect.stringContaining("Retry"),
      calls: [{ outcome: "broken", prompt: { answer: "不是 JSON" } }],
    });
    await act("conversations/retry", { turn: 1 });
    await expect(act("conversations/retry", { turn: 1 })).rejects.toThrow("409");
    expect([(await turn(1)).bubbles.length, world.qq.texts]).toEqual([1, ["嗯"]]);
  });

  it("holds nothing of a message once that is forgotten", async () => {
    const { world, turn, act } = await open();
    world.model.next(say("plum 啊"));
    const { message } = await world.private(1, "plum");
    expect(await act("conversations/forget", { message })).toEqual({ messages: 2, records: 0 });
    expect(await turn(1)).toMatchObject({ decision: null, calls: [{ prompt: "dropped" }] });
    expect(await world.dump()).not.toContain("plum");
  });
});

describe.skipIf(lacksChromium)("in a browser", () => {
  it("markup in a nickname, a title and a message is text, and a turn's explanation opens", async () => {
    const { world, visit } = await open();
    const [name, chatTitle, words] = ["<b>昵称</b>", "<i>群名</i>", '<img src="x"> 小满'];
    world.model.next({ replyPlan: { action: "listen", reason: "<u>理由</u>" }, feelings: 7, visit: [null] });
    await world.group(500, 1, words, { name, chatTitle });
    const tab = await visit("conversations");
    await tab.getByRole("link", { name: chatTitle }).click();
    await tab.getByRole("link", { name: "Stayed silent" }).click();
    await tab.getByText("Prompt", { exact: true }).click();
    const transcript = await tab.locator(".talk-transcript").innerText();
    for (const text of [name, chatTitle, words]) expect(transcript).toContain(text);
    expect(await tab.locator(".talk-turn").innerText()).toMatch(
      /<u>理由<\/u>.*Its name was said.*→ m1 .*<b>昵称<\/b>/s,
    );
    expect(await tab.locator("main :is(b, i, u, img)").count()).toBe(0);
  }, 30_000);
});
