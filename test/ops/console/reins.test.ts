import { describe, expect, it } from "vitest";
import { FOREVER, HOUR, MINUTE, SECOND } from "../../../src/base/clock.js";
import { getChat } from "../../../src/chat/conversations.js";
import { setReins } from "../../../src/outbox/reins.js";
import { say } from "../../simulators/model.js";
import { order, ownedWorld, saidIn } from "../../src/features/reins/owner.js";
import { consoleOf, IN_CHINESE, lacksChromium } from "../../support/console.js";
import { onEachDatabase } from "../../support/databases.js";
import { later } from "../../support/stand-ins.js";

const id = "qq:group:500";
const wordFilter = { find: (texts) => (texts.join("").includes("六合彩") ? "六合彩" : null), withholdsIncoming: false };

/** Each of `replies` is what it has said, or drafted, to one line in the group. */
async function start(settings, ...replies) {
  const world = await ownedWorld(settings);
  await world.engine.updateSettings({ ...world.settings, wordFilter });
  const ask = async (...words) => {
    world.model.next({ ...say(...words), replyPlan: { action: "reply", reason: "在约球" } });
    await world.group(500, 100 + world.model.calls.length, "小满周六去吗", { chatTitle: "羽毛球" });
    await world.pass(SECOND);
  };
  for (const words of replies) await ask(...words);
  const served = await consoleOf(world);
  const entries = async (kind) =>
    (await served.read("conversations/transcript", { id })).rows.flatMap((row) => row[kind] ?? []).reverse();
  return { world, ask, entries, ...served };
}

const TRIAL = { trial: [id] };

describe("drafts", () => {
  onEachDatabase(() => {
    it("come with all that is needed to judge them, and are counted", async () => {
      const { world, read } = await start(TRIAL, ["周六见", "带上球拍"], ["玩六合彩"]);
      const { rows } = await read("drafts/list");
      expect(rows).toMatchObject([
        { id: 3, heldBy: "filter", caught: "六合彩" },
        {
          id: 1,
          title: "羽毛球",
          parts: ["周六见", "带上球拍"],
          caught: null,
          lines: [{ speaker: "qq:100", addressed: "name" }],
          reason: "在约球",
          uses: [{ calls: 1 }],
          lapsesAt: (await world.rows("bubbles"))[0].createdAt + 12 * HOUR,
        },
      ]);
      expect((await read("frame")).drafts).toBe(2);
      expect(await read("drafts/counts")).toEqual({
        chats: [{ conversation: id, title: "羽毛球", drafts: 2 }],
        caught: 1,
      });
      expect(await read("drafts/list", { cursor: 3 })).toMatchObject({ rows: [{ id: 1 }], newer: 1 });
      expect((await read("drafts/list", { heldBy: "filter" })).rows).toMatchObject([{ id: 3 }]);
      expect((await read("drafts/list", { conversation: "qq:group:1" })).rows).toEqual([]);
    });
  });

  it("that join in show the talk that made it look", async () => {
    const { world, read } = await start({ ...TRIAL, qq: { chattiness: 1 } });
    world.model.next(say("我也去"));
    await world.group(500, 1, "周六打球");
    await world.live(MINUTE);
    expect((await read("drafts/list")).rows).toMatchObject([
      { cues: [{ kind: "chatter" }], lines: [{ segments: [{ text: "周六打球" }] }] },
    ]);
  });

  it("read as drafts in a transcript and a turn, and stay out of the outbox", async () => {
    const { world, read, act, ask, entries } = await start({ ...TRIAL, owners: [] }, ["一"], ["二"], ["三"]);
    await act("drafts/send", { id: 1 });
    await act("drafts/drop", { id: 2 });
    await world.live(12 * HOUR);
    await ask("四");
    const states = ["sent", "dropped", "lapsed", "waiting"];
    expect((await entries("bubble")).map(({ draft }) => draft.state)).toEqual(states);
    expect((await entries("turn")).map(({ draft }) => draft)).toEqual(states);
    expect(await read("conversations/turn", { id: 2 })).toMatchObject({ bubbles: [{ draft: { state: "dropped" } }] });
    expect(await read("outbox/counts")).toMatchObject({ cancelled: 0, delivered: 1 });
    expect((await read("outbox/list")).rows).toMatchObject([{ text: "一", state: "delivered" }]);
  });
});

describe("one chat", () => {
  onEachDatabase(() => {
    it("says which messages quiet and takeover left unanswered, after they have ended too", async () => {
      const { world, act, read, entries } = await start({}, ["好"]);
      await act("chat/quiet", { id, span: "forever" });
      await world.group(500, 1, "小满");
      expect((await read("conversations/list")).rows).toMatchObject([{ quietedUntil: FOREVER, takenOverUntil: null }]);
      await world.live(MINUTE);
      await act("chat/unquiet", { id });
      await world.live(HOUR);
      world.model.next(later());
      await world.group(500, 2, "小满");
      await world.pass(SECOND);
      await world.command(async (tx) => setReins(tx, await getChat(tx, id), { takenOverUntil: tx.now + MINUTE }));
      await world.live(HOUR);
      expect((await entries("message")).map(({ keptOutBy }) => keptOutBy)).toEqual([null, null, "quiet", "takeover"]);
    });
  });

  it("takes each control, and words its outcome for the page", async () => {
    const { world, act, read } = await start({}, ["好"]);
    expect((await act("chat/trial", { id, isOn: true }, IN_CHINESE)).outcome).toContain("在试运行");
    await act("chat/chattiness", { id, chattiness: 0.5 });
    await act("chat/hours", { id, hours: "03:00-03:01" });
    expect(await read("chat/show", { id })).toMatchObject({
      isOnTrial: true,
      chattiness: 0.5,
      quietHours: "03:00-03:01",
      configured: { chattiness: 0 },
    });
    await act("chat/say", { id, text: "大家好" });
    await act("chat/withdraw", { id });
    expect(world.qq.attempts.slice(1)).toMatchObject([{ text: "大家好" }, { act: "withdraw" }]);
    await world.pass(SECOND);
    await act("chat/clear", { id });
    await act("chat/look", { id });
    await world.live(MINUTE);
    expect(world.model.calls).toHaveLength(2);
    expect(world.model.last.prompt).not.toContain("大家好");
    await expect(act("chat/quiet", { id: "self", span: "1h" })).rejects.toThrow("409 There is no such conversation.");
    await expect(act("chat/quiet", { id, span: "soon" })).rejects.toThrow("409 Write how long");
  });
});

it("lists who is blocked, by the config or for a time", async () => {
  const { world, act, read } = await start({ blocked: ["qq:7"] }, ["好"]);
  await act("people/block", { speaker: "100", span: "1h" });
  const until = world.clock.now() + HOUR;
  expect((await read("people/blocked")).rows).toMatchObject([
    { speaker: "qq:100", until },
    { speaker: "qq:7", until: null },
  ]);
  expect((await read("people/show", { speaker: "qq:100" })).accounts).toMatchObject([{ block: { until } }]);
  await act("people/unblock", { speaker: "qq:100" });
  expect((await read("people/blocked")).rows).toHaveLength(1);
});

it("stops one task", async () => {
  const { world, act, read } = await start({});
  world.model.next(later());
  for (const text of ["查天气", "查车票"]) await order(world, `/task ${text}`);
  await act("overview/stop-task", { id: 2 });
  expect((await read("overview/tasks")).rows).toMatchObject([{ id: 1, text: "查天气" }]);
});

describe.skipIf(lacksChromium)("in a browser", () => {
  it("drafts stay in place as they are dealt with, and a refusal stays in view", async () => {
    const { world, ask, visit } = await start(TRIAL, ["一"], ["二"], ["三"], ["玩六合彩"]);
    const tab = await visit("overview");
    await tab.getByRole("link", { name: "Drafts 4" }).click();
    const card = (n) => tab.getByRole("article", { name: `Draft ${n}`, exact: true });
    const button = (n, name) => card(n).getByRole("button", { name, exact: true });
    await button(3, "Send").dblclick();
    await card(3).getByText("It is on its way").waitFor();

    await button(4, "Edit").click();
    await card(4).getByRole("textbox").fill("还是六合彩");
    await button(4, "Send").click();
    await card(4).getByRole("alert").getByText("holds a filtered word").waitFor();
    await ask("五");
    await order(world, "/drop 2");
    await card(2).getByText("Dealt with elsewhere").waitFor();
    expect([await tab.getByRole("article").count(), await card(4).getByRole("alert").count()]).toEqual([4, 1]);
    await button(4, "Send anyway").click();
    await tab.getByRole("dialog").getByRole("button", { name: "Send anyway" }).click();
    await card(4).getByText("It is on its way").waitFor();

    await tab.getByRole("button", { name: "New drafts: 1" }).click();
    await expect.poll(() => tab.locator(".drafts-words").allTextContents()).toEqual(["五", "一"]);
    await world.settle();
    expect(saidIn(world, 500)).toEqual(["三", "还是六合彩"]);
  });

  it("a slow double click is one action, on a phone and in Chinese", async () => {
    const { read, visit } = await start({}, ["好"]);
    const tab = await visit(`conversations?id=${id}`, { locale: "zh-CN", viewport: { width: 360, height: 740 } });
    await tab.getByRole("link", { name: "管理" }).click();
    const quiet = tab.getByRole("button", { name: "安静" });
    await quiet.click();
    await tab.getByRole("button", { name: "恢复发言" }).hover();
    await tab.mouse.down({ clickCount: 2 });
    await tab.mouse.up({ clickCount: 2 });
    await tab.getByRole("button", { name: "开始试运行" }).click();
    await tab.getByRole("button", { name: "结束试运行" }).waitFor();
    expect((await read("actions")).rows.map(({ name }) => name)).not.toContain("chat/unquiet");
    expect(await tab.evaluate("document.documentElement.scrollWidth")).toBe(360);
  });
});
