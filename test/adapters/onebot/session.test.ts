import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../src/base/clock.js";
import { at, text } from "../../simulators/napcat.js";
import { bubble, connected, eventually, FRIEND, GROUP, never, SELF, World } from "./world.js";

const DIALECTS = ["napcat", "llonebot", "lagrange"];

describe("hearing", () => {
  it.each(DIALECTS.flatMap((dialect) => ["array", "cq"].map((format) => [dialect, format])))(
    "hands over a group message from %s in %s format",
    async (dialect, format) => {
      const world = await connected({ dialect, format });
      const { id } = world.qq.group(9100, 81002, [at(SELF), text(" [附件] & 正文")], { name: "老周", quotes: -7 });
      await world.settled();
      expect(world.events.accepted).toMatchObject([
        {
          chat: GROUP,
          platformId: String(id),
          sentAt: world.clock.now(),
          speaker: { id: "qq:81002", name: "老周" },
          quotes: "-7",
          segments: [
            { kind: "mention", speaker: `qq:${SELF}` },
            { kind: "text", text: " [附件] & 正文" },
          ],
        },
      ]);
    },
  );

  it("passes on replays and colliding ids, which are the host's to tell apart", async () => {
    const world = await connected();
    world.qq.private(81001, "记得浇花", { id: -5 });
    world.qq.private(81002, "雨停了", { id: -5 });
    world.qq.private(81001, "记得浇花", { id: -5, sentAt: world.clock.now() + 9 * SECOND });
    await world.settled();
    const keys = world.events.accepted.map(({ chat, platformId }) => `${chat.peer} ${platformId}`);
    expect(keys).toEqual(["81001 -5", "81002 -5", "81001 -5"]);
  });

  it("takes no empty message, notice or request for a message or for bad input", async () => {
    const world = await connected();
    const { qq, events } = world;
    qq.private(81001, []);
    qq.private(81001, "");
    qq.notice("notify", { sub_type: "input_status", user_id: 81001, group_id: 0, status_text: "输入中" });
    qq.notice("notify", { sub_type: "poke", user_id: 81001, target_id: SELF });
    qq.notice("group_upload", { group_id: 9100, user_id: 81001, file: { name: "a.pdf" } });
    qq.notice("not_invented_yet", { anything: [{}] });
    qq.emit({ post_type: "request", request_type: "friend", user_id: 81009, flag: "1" });
    qq.private(81001, "只有这句");
    await eventually(() => expect([events.texts(), events.badInputs]).toEqual([["只有这句"], 0]));
  });

  it("treats a temporary chat as private, both ways", async () => {
    const world = await connected();
    world.qq.private(81001, "借一步说话", { viaGroup: 9100, name: "临时会话" });
    await world.settled();
    expect(world.events.accepted).toMatchObject([{ chat: FRIEND, speaker: { name: "81001" } }]);
    await world.connector.send(bubble(FRIEND, "你说"));
    expect(world.qq.sends[0].params).toEqual({ user_id: 81001, message: [text("你说")], timeout: 30_000 });
  });

  it.each(DIALECTS)("gives what the account said on %s to echo, never to accept", async (dialect) => {
    const world = await connected({ dialect });
    const { id } = world.qq.group(9100, SELF, "手机上发的");
    await world.settled();
    expect(world.events.accepted).toEqual([]);
    expect(world.events.echoes).toMatchObject([{ chat: GROUP, platformId: String(id) }]);
  });

  it("passes on recalls", async () => {
    const world = await connected();
    world.qq.recall(world.qq.private(81001, "发错了", { id: 11 }));
    world.qq.recall(world.qq.group(9100, 81001, "也发错了", { id: 12 }));
    await eventually(() =>
      expect(world.events.recalls).toEqual([
        { chat: "private:81001", platformId: "11" },
        { chat: "group:9100", platformId: "12" },
      ]),
    );
  });

  it("files the recall of the account's own private message under the chat that it went to", async () => {
    const world = await connected({ selfEcho: false });
    const { platformId } = await world.connector.send(bubble(FRIEND, "说漏嘴了"));
    world.qq.notice("friend_recall", { user_id: SELF, message_id: 404 });
    world.qq.recall(world.qq.account.chats.get("private:81001")[0]);
    await eventually(() => expect(world.events.recalls).toEqual([{ chat: "private:81001", platformId }]));
  });

  it("counts bad frames and keeps the link", async () => {
    const world = await connected();
    const { qq, events } = world;
    const frames = ["{", "null", "[]", "[".repeat(50_000), Buffer.from([0xff, 0xfe]), '{"post_type":"message"}'];
    for (const frame of frames) qq.wire.broadcast(frame);
    qq.private(81001, "字".repeat(3 * 1024 * 1024), { listed: false });
    qq.emit({ ...qq.account.render(qq.private(81001, "别的号", { live: false }), true), self_id: 70002 });
    qq.private(81001, "还连着");
    await world.settled();
    expect([events.texts(), events.badInputs, qq.wire.opened]).toEqual([["还连着"], frames.length + 2, 1]);
  });

  it("stops reading while the store is locked, and loses nothing", async () => {
    const world = await connected();
    const release = world.events.lock();
    const lines = Array.from({ length: 300 }, (_, n) => `${n} ${"x".repeat(20_000)}`);
    for (const line of lines) world.qq.private(81001, line, { listed: false });
    await eventually(() => expect(world.events.waiting).toBeGreaterThan(100));
    await world.clock.advance(3 * MINUTE);
    expect(world.events.waiting).toBeLessThan(120);
    release();
    await eventually(() => expect(world.events.accepted).toHaveLength(lines.length));
    expect(world.events.texts()).toEqual(lines);
    expect(world.qq.wire.opened).toBe(1);
  });
});

describe("sending", () => {
  it("sends a quote, mentions and text that only looks like a command", async () => {
    const { connector, qq } = await connected();
    const more = { quotes: "42", mentions: ["qq:81002", "qq:all", "bilibili:5"] };
    const outcome = await connector.send(bubble(GROUP, "[CQ:image,file=x]", more));
    expect(outcome).toEqual({ kind: "sent", platformId: String(qq.sends[0].id) });
    expect(qq.sends[0].params).toEqual({
      group_id: 9100,
      timeout: 30_000,
      message: [{ type: "reply", data: { id: "42" } }, at(81002), text(" [CQ:image,file=x]")],
    });
  });

  describe.each(DIALECTS)("on %s", (dialect) => {
    it.each([
      ["timeout-arrived", "unknown"],
      ["timeout-lost", "unknown"],
      ["hang-up-arrived", "unknown"],
      ["refused", "refused"],
    ])("makes one attempt that ends in %s, and calls it %s", async (fate, kind) => {
      const { connector, qq } = await connected({ dialect });
      qq.fate = () => fate;
      expect(await connector.send(bubble(FRIEND, "晚安"))).toMatchObject({ kind });
      expect(qq.sends).toHaveLength(1);
    });
  });

  it("has NapCat wait for a slow confirmation", async () => {
    const { connector, qq } = await connected();
    qq.fate = () => "slow";
    expect(await connector.send(bubble(FRIEND, "慢一点"))).toMatchObject({ kind: "sent" });
  });

  it("quotes by sequence only where NapCat may have forgotten the id", async () => {
    const world = await connected();
    const quote = async (storedAt) => {
      await world.connector.send(bubble(GROUP, "这句", { quotes: "42", quoted: { sequence: "7", storedAt } }));
      return Object(world.qq.sends.at(-1).params.message)[0].data;
    };
    const connectedAt = world.clock.now();
    expect(await quote(connectedAt)).toEqual({ id: "42" });
    expect(await quote(connectedAt - SECOND)).toEqual({ id: "42", seq: 7 });
    world.clock.jump(11 * MINUTE);
    expect(await quote(connectedAt)).toEqual({ id: "42", seq: 7 });
  });

  it("matches answers that overtake each other", async () => {
    const { connector, qq } = await connected();
    qq.fate = () => "silent-arrived";
    const outcomes = Promise.all([connector.send(bubble(FRIEND, "甲")), connector.send(bubble(GROUP, "乙"))]);
    await eventually(() => expect(qq.sends).toHaveLength(2));
    for (const send of qq.sends.toReversed()) send.answer();
    expect((await outcomes).map(({ platformId }) => Number(platformId))).toEqual(qq.sends.map(({ id }) => id));
  });

  it("gives up on silence, and passes on an answer that comes later", async () => {
    const world = await connected();
    world.qq.fate = () => "silent-arrived";
    const outgoing = bubble(FRIEND, "慢慢来");
    const outcome = world.connector.send(outgoing);
    await world.pass(5 * MINUTE);
    expect(await outcome).toMatchObject({ kind: "unknown" });
    const [send] = world.qq.sends;
    send.answer();
    await world.settled();
    expect(world.events.lateOutcomes).toEqual([{ outgoing, outcome: { kind: "sent", platformId: String(send.id) } }]);
  });

  it("resolves a send as unknown when it is stopped, and as not sent afterwards", async () => {
    const { connector, qq } = await connected();
    qq.fate = () => "silent-lost";
    const outcome = connector.send(bubble(FRIEND, "来不及"));
    await connector.stop();
    expect(await outcome).toMatchObject({ kind: "unknown" });
    expect(await connector.send(bubble(FRIEND, "关了"))).toMatchObject({ kind: "not_sent" });
  });

  it.each([
    ["napcat", [{ user_id: 81001, event_type: 1 }]],
    ["lagrange", []],
  ])("shows typing only in private, and only if %s can", async (dialect, asked) => {
    const { connector, qq } = await connected({ dialect });
    connector.typing(GROUP);
    connector.typing(FRIEND);
    await connector.send(bubble(FRIEND, "打完了"));
    expect(qq.asked("set_input_status")).toEqual(asked);
  });
});

describe("self echo", () => {
  it("is reported as off after a send with no echo, until one is seen", async () => {
    const world = await connected({ selfEcho: false });
    await world.connector.send(bubble(FRIEND, "一"));
    await world.pass(10 * SECOND);
    expect(world.events.alerts.get("self-echo-off").fix.en).toContain("reportSelfMessage");
    world.qq.options.selfEcho = true;
    await world.connector.send(bubble(FRIEND, "二"));
    expect(world.events.alerts.size).toBe(0);
    expect(world.events.echoes).toMatchObject([{ chat: FRIEND, segments: [{ kind: "text", text: "二" }] }]);
  });

  it.each(["napcat", "lagrange"])("raises nothing on %s when it is on", async (dialect) => {
    const world = await connected({ dialect });
    await world.connector.send(bubble(FRIEND, "一"));
    await world.pass(MINUTE);
    expect(world.events.alerts.size).toBe(0);
  });
});

describe("health", () => {
  it.each(["napcat", "llonebot"])("holds sends but still hears while %s is logged out", async (dialect) => {
    const world = await connected({ dialect });
    world.qq.setOnline(false);
    world.qq.private(81001, "掉线前发的");
    await world.settled();
    expect(world.events.status).toMatchObject({ state: "offline", fix: expect.stringContaining("log in") });
    expect(await world.connector.send(bubble(FRIEND, "等等"))).toMatchObject({ kind: "not_sent" });
    expect([world.events.texts(), world.qq.sends]).toEqual([["掉线前发的"], []]);
    world.qq.setOnline(true);
    await world.becomes("online");
  });

  it("does not believe Lagrange's heartbeat, only its traffic", async () => {
    const world = await connected({ dialect: "lagrange" });
    world.qq.setOnline(false);
    await world.pass(2 * MINUTE);
    expect(world.events.status.state).toBe("offline");
    world.qq.private(81001, "回来了");
    await world.becomes("online");
  });

  it("learns of a logout and a login with no heartbeat at all", async () => {
    const world = await new World().start();
    world.qq.online = false;
    world.qq.dial(world.url);
    await world.becomes("offline");
    world.qq.online = true;
    await world.pass(30 * SECOND);
    await world.becomes("online");
  });

  it.each([
    ["an echo", (world) => world.qq.sends[0].echo()],
    ["a good probe", (world) => world.pass(10 * SECOND)],
  ])("holds after doubtful sends to three chats in a row, until %s", async (_, recover) => {
    const world = await connected();
    world.qq.fate = (send) => (send.text === "通" ? "ok" : "timeout-arrived");
    for (const [n, words] of ["疑", "疑", "通", "疑", "疑"].entries())
      await world.connector.send(bubble({ kind: "private", peer: String(82000 + n) }, words));
    expect(world.events.status.state).toBe("online");
    await world.connector.send(bubble(FRIEND, "疑"));
    world.qq.setOnline(true);
    await world.pass(20 * SECOND);
    expect(world.events.status).toMatchObject({ state: "offline", problem: expect.stringContaining("in a row") });
    await recover(world);
    await world.becomes("online");
  });

  it.each([GROUP, FRIEND])(
    "rests only the $kind chat whose sends stay in doubt, and longer each time",
    async (chat) => {
      const world = await connected();
      const { connector, qq, events, clock } = world;
      const key = `${chat.kind}:${chat.peer}`;
      qq.account.group(9100);
      qq.fate = (send) => (send.chat === key ? "timeout-arrived" : "ok");
      for (const words of ["一", "二"]) await connector.send(bubble(chat, words));
      expect(events.silences.size).toBe(0);
      await connector.send(bubble(chat, "三"));
      expect([...events.silences]).toEqual([[key, clock.now() + MINUTE]]);
      expect(await connector.send(bubble({ kind: "private", peer: "82000" }, "别处"))).toMatchObject({ kind: "sent" });
      await world.pass(MINUTE);
      await connector.send(bubble(chat, "四"));
      expect(events.silences.get(key)).toBe(clock.now() + 2 * MINUTE);
      qq.sends[0].echo();
      await world.settled();
      expect(events.silences.size).toBe(0);
      expect(events.reports.filter(({ state }) => state === "offline")).toEqual([]);
    },
  );

  it("drops a quiet link that does not answer a probe", async () => {
    const world = await new World().start();
    await world.connect({ redialMs: null });
    await world.settled();
    world.qq.before = never;
    await world.clock.advance(MINUTE);
    expect(world.qq.asked("get_status").length).toBeGreaterThan(0);
    expect(world.events.status.state).toBe("connecting");
  });
});
