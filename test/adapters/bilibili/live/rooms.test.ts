import { describe, expect, it } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../../../src/base/clock.js";
import { command, packet } from "../../../simulators/bilibili-live-wire.js";
import { passUntil, ROOM, stage, until } from "./stage.js";

describe("hearing a room", () => {
  it("names the chat by the real id, and gives each message the room's length and a short window", async () => {
    const { live, events, clock, settle } = await stage({ prepare: (live) => Object.assign(live, { maxLength: 30 }) });
    const viewer = { uid: 9007199254740993n, name: "河\n边" };
    const id = live.say(viewer, "在吗", { replyTo: 20001, cmd: "DANMU_MSG:4:0:2:2:2:0" });
    await settle();
    expect(events.accepted).toEqual([
      {
        chat: ROOM,
        platformId: id,
        sentAt: clock.now(),
        speaker: { id: "bilibili:9007199254740993", name: "河 边" },
        segments: [
          { kind: "mention", speaker: "bilibili:20001" },
          { kind: "text", text: "在吗" },
        ],
        isAddressed: false,
        limits: { needsWindow: true, maxTextLength: 30 },
        window: { handle: expect.any(String), closesAt: clock.now() + MINUTE, maxBubbles: 2 },
      },
    ]);
  });

  it("reads every framing, and gives a repeated command the same id", async () => {
    const { live, events, settle } = await stage();
    const framings = ["plain", "zlib", "brotli", "nested", "split"];
    live.duplicates = true;
    for (const framing of framings) Object.assign(live, { framing }).say(31, framing);
    await settle();
    expect(events.accepted).toHaveLength(10);
    expect(events.texts()).toEqual(framings);
    expect(events.badInputs).toBe(0);
  });

  it("keeps two rooms apart", async () => {
    const { live, events } = await stage({ rooms: ["88", "7"], prepare: (live) => live.rooms.set("7", 7) });
    live.say(31, "这边", { room: 7 });
    await until(() => events.accepted.length > 0);
    expect(events.accepted.map(({ chat }) => chat.peer)).toEqual(["7"]);
  });

  it("addresses super chats, paid gifts and memberships to the persona, once each", async () => {
    const { live, events, clock, settle } = await stage();
    const id = live.superChat(31, "唱首歌", 30);
    live.gift(32, "小花花", 3);
    live.gift(33, "牛哇", 200, { isPacked: true });
    live.gift(34, "辣条", 1, { isFree: true });
    live.gift(34, "辣条", 1, { isFree: true, isPacked: true });
    live.gift(20001, "小花花");
    live.gift(0, "小花花");
    live.membership(35);
    live.deleteSuperChat(id);
    await settle();
    const gift = (label) => [{ kind: "media", media: "gift", label }];
    expect(events.accepted.map(({ speaker, segments }) => [speaker.id, segments])).toEqual([
      [
        "bilibili:31",
        [
          { kind: "media", media: "paid", label: "¥30" },
          { kind: "text", text: "唱首歌" },
        ],
      ],
      ["bilibili:32", gift("小花花 ×3")],
      ["bilibili:33", gift("牛哇 ×200")],
      ["bilibili:35", gift("舰长 ×1")],
    ]);
    for (const message of events.accepted) {
      expect(message).toMatchObject({ isAddressed: true, window: { closesAt: clock.now() + 10 * MINUTE } });
    }
    expect(events.recalls[0]).toEqual({ chat: "live:880001", platformId: events.accepted[0].platformId });
    expect(events.badInputs).toBe(0);
  });

  it("loses only the bad packet or command, and counts no more than ten a second", async () => {
    const { live, events, settle } = await stage();
    const good = (text) => command(live.danmaku(31, text).command);
    live.sendRaw(Buffer.concat([command("{oops"), good("一"), packet(5, 3, "not brotli"), good("二")]));
    await settle();
    expect([events.texts(), events.badInputs]).toEqual([["一", "二"], 2]);
    live.push(Array(100).fill({ cmd: "DANMU_MSG", info: null }));
    await settle();
    expect([events.badInputs, live.joins]).toEqual([10, 1]);
  });

  it("drops masked chat, has the login checked once, and joins afresh if masking lasts", async () => {
    const { live, events, site, clock, settle } = await stage();
    live.masks = true;
    live.say(31, "我是谁");
    live.say(32, "我又是谁");
    await settle();
    expect(events.accepted).toEqual([]);
    expect(site.doubtLogin).toHaveBeenCalledOnce();
    expect(events.alerts.get("live-masked:88").fix.en).toContain("login bilibili");

    clock.jump(5 * MINUTE);
    live.say(31, "还是不知道");
    await passUntil(clock, () => events.gaps.length === 1);
    live.masks = false;
    clock.jump(5 * MINUTE);
    live.say(31, "是我");
    await settle();
    expect([events.texts(), events.alerts.size]).toEqual([["是我"], 0]);
  });
});

describe("staying in a room", () => {
  it("keeps a socket whose heartbeats are answered", async () => {
    const { live, clock, events, settle } = await stage();
    for (const beats of [2, 3, 4]) {
      await settle();
      await clock.advance(30 * SECOND);
      await until(() => live.heartbeats === beats);
    }
    expect([live.joins, events.badInputs]).toEqual([1, 0]);
  });

  it("leaves a silent socket, records the gap, and does not announce itself again", async () => {
    const { live, clock, events, settle } = await stage();
    await settle();
    const from = clock.now();
    live.fallSilent();
    await passUntil(clock, () => events.gaps.length > 0);
    expect(events.gaps).toEqual([{ chat: "live:880001", from, to: expect.toSatisfy((to) => to >= from + MINUTE) }]);
    expect(live.calls.slice(0, 4)).toEqual(["get_info", "getInfoByUser", "getDanmuInfo", "getDanmuInfo"]);
  });

  it("gets a new token after one is refused", async () => {
    const { live, clock } = await stage({ joins: false, prepare: (live) => live.spoilNextToken() });
    await until(() => live.refusals === 1);
    await passUntil(clock, () => live.joins > 0);
    expect(live.refusals).toBe(1);
  });

  it("backs off from a room that stays down, and alerts until it is back", async () => {
    const { live, clock, events } = await stage();
    const from = clock.now();
    live.isDown = true;
    live.dropSockets();
    await passUntil(clock, () => events.alerts.has("live-down:88"));
    expect(clock.now() - from).toBeGreaterThanOrEqual(5 * MINUTE);
    expect(live.calls.filter((call) => call === "getDanmuInfo").length).toBeLessThanOrEqual(9);
    live.isDown = false;
    await passUntil(clock, () => events.alerts.size === 0);
    expect(live.joins).toBe(2);
  });

  it("says at once that a room does not exist, leaves it alone, and takes the alert away on stopping", async () => {
    const { live, clock, events, surface } = await stage({ rooms: ["404"], joins: false });
    await until(() => events.alerts.size > 0);
    expect(events.alerts.get("live-down:404").problem).toMatchObject({
      code: "bilibili.live.roomDown",
      zh: "收不到直播间 404 的消息：这个直播间不存在。",
      en: "Live room 404 cannot be heard: there is no such room.",
    });
    await clock.advance(20 * MINUTE);
    await surface.stop();
    await clock.advance(HOUR);
    expect([live.calls, events.alerts.size]).toEqual([["get_info"], 0]);
  });
});

describe("when the store cannot keep up", () => {
  it("stops reading, is not taken for a silent socket, and stores all in order afterwards", async () => {
    const { live, events, clock, settle } = await stage();
    const release = events.lock();
    const texts = Array.from({ length: 1500 }, (_, index) => `第${index}条`);
    live.framing = "plain";
    for (const text of texts) live.say(31, text);
    await until(() => events.waiting >= 256);
    await clock.advance(2 * MINUTE);
    await until(() => live.heartbeats === 5);
    expect(events.waiting).toBe(256);
    release();
    await settle();
    expect(events.texts()).toEqual(texts);
    expect(live.joins).toBe(1);
  });

  it("keeps what a full disk rejects, and stores it in order once there is room", async () => {
    const { live, events, clock, logged } = await stage();
    events.diskFull = true;
    live.superChat(31, "别丢");
    await until(() => logged.some(({ cause }) => cause === "SQLITE_FULL"));
    live.say(32, "后来的");
    await clock.advance(25 * SECOND);
    events.diskFull = false;
    await passUntil(clock, () => events.accepted.length === 2);
    expect(events.texts()).toEqual(["别丢", "后来的"]);
  });

  it("gives up on one message that alone is always rejected", async () => {
    const { live, events, clock, logged, settle } = await stage();
    const accept = events.accept;
    events.accept = (message) => (message.speaker.id === "bilibili:13" ? Promise.reject(new Error()) : accept(message));
    live.say(13, "存不下");
    await passUntil(clock, () => {
      live.say(31, "别的");
      return logged.some(({ message }) => message.includes("is dropped"));
    });
    live.say(31, "不用等");
    await settle();
    expect(events.texts().at(-1)).toBe("不用等");
  });

  it("hands over all that it has received before it stops", async () => {
    const { live, events, surface } = await stage();
    const release = events.lock();
    live.push(Array(256).fill(live.danmaku(32, "刷屏").command));
    live.say(31, "最后一句");
    await until(() => events.waiting > 0);
    const stored = surface.stop().then(() => events.texts());
    await until(() => live.listeners === 0);
    release();
    expect(await stored).toEqual(["刷屏", "最后一句"]);
  });
});

describe("sending a danmaku", () => {
  it("has the same id in its receipt and its echo, which is never input", async () => {
    const { live, events, send, settle } = await stage();
    live.echoesFirst = true;
    const outcome = await send("a&b=c\n晚上好");
    await settle();
    expect(live.posted).toMatchObject([{ room: "880001", text: "a&b=c 晚上好", replyTo: null }]);
    expect(outcome).toEqual({ kind: "sent", platformId: live.posted[0].id });
    expect(events.echoes).toMatchObject([{ chat: ROOM, platformId: live.posted[0].id }]);
    expect(events.accepted).toEqual([]);
  });

  it("replies to a viewer only when the bubble quotes or mentions one", async () => {
    const { live, events, send, settle } = await stage();
    const id = live.say(31, "问个事");
    live.superChat(32, "加油");
    await settle();
    const [chat, paid] = events.accepted.map(({ window }) => ({ handle: window.handle, number: 1 }));
    await send("一", { window: chat });
    await send("二", { window: chat, quotes: id });
    await send("三", { window: paid, quotes: events.accepted[1].platformId });
    await send("四", { window: chat, mentions: ["qq:5", "bilibili:33"] });
    await send("五", { window: paid, quotes: id });
    expect(live.posted.map(({ replyTo, replyToId }) => [replyTo, replyToId])).toEqual([
      [null, null],
      ["31", id],
      ["32", null],
      ["33", null],
      [null, null],
    ]);
  });

  it("sorts every answer, and tries once", async () => {
    const { live, send } = await stage();
    const answers = [
      [{ code: 0 }, "sent"],
      [{ code: 0, data: null }, "sent"],
      [{ code: 10030 }, "not_sent"],
      [{ code: 10031 }, "not_sent"],
      [{ code: 0, message: "msg in 1s" }, "not_sent"],
      [{ code: 0, message: "f" }, "refused"],
      [{ code: 0, message: "k" }, "refused"],
      [{ code: 0, message: "你所在的地区暂无法发言" }, "refused"],
      [{ code: 1003212 }, "refused"],
      [{ code: 0, message: "msg repeat" }, "unknown"],
      [{ code: 0, message: "0" }, "unknown"],
      [{ code: 424242 }, "unknown"],
      ["drop", "unknown"],
    ];
    for (const [answer, kind] of answers) {
      live.faultNextSend(answer);
      expect([answer, (await send("你好")).kind]).toEqual([answer, kind]);
    }
    expect(live.posted).toEqual([]);
  });

  it("is proved by its echo when the answer is lost", async () => {
    const { live, events, send } = await stage();
    live.faultNextSend("store-then-drop");
    expect((await send("到了吗")).kind).toBe("unknown");
    await until(() => events.echoes.length > 0);
    expect(events.echoes).toMatchObject([{ platformId: live.posted[0].id, segments: [{ text: "到了吗" }] }]);
  });

  it("is proved by the history, but not by a viewer's words, other words or an old danmaku", async () => {
    const { live, events, clock, surface, send } = await stage();
    live.danmaku(20001, "到了吗");
    clock.jump(2 * MINUTE);
    live.danmaku(31, "到了吗");
    live.danmaku(20001, "别的话");
    live.faultNextSend("store-quietly");
    await send("到了吗");
    await surface.seekProof({ bubble: 1, chat: ROOM, text: "到了吗", mentions: [] }, clock.now());
    expect(events.echoes).toMatchObject([{ platformId: live.posted[0].id, sentAt: clock.now(), fromHistory: true }]);
  });

  it("keeps quiet for an hour when muted, for another if still refused, and no longer once it is heard", async () => {
    const { live, events, clock, send, settle } = await stage();
    live.mute(31);
    await settle();
    expect(events.silences.size).toBe(0);
    live.mute();
    await settle();
    expect(events.silences.get("live:880001")).toBe(clock.now() + HOUR);
    expect([...events.alerts.keys()]).toEqual(["live-muted:880001"]);

    clock.jump(HOUR);
    expect((await send("能说了吗")).kind).toBe("refused");
    expect(events.silences.get("live:880001")).toBe(clock.now() + HOUR);

    live.say(20001, "我用手机发的");
    await settle();
    expect([events.silences.size, events.alerts.size]).toEqual([0, 0]);
  });
});
