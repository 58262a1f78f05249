import { describe, expect, it } from "vitest";
import { ALICE, WITH_ALICE, World } from "./world.js";

const numbered = (length) => Array.from({ length }, (_, index) => `第${index}条`);

describe("hearing private messages", () => {
  it("gives each once, with exact ids and a name, across a restart", async () => {
    const world = await World.start();
    const ids = ["一", "二"].map((text) => world.site.messages.write(ALICE, text));
    await world.poll();
    await world.restart();
    await world.poll();
    expect(Number(ids[0])).toBe(Number(ids[1]));
    const speaker = { id: `bilibili:${ALICE.uid}`, name: "阿梨" };
    expect(world.events.accepted).toMatchObject(ids.map((platformId) => ({ chat: WITH_ALICE, platformId, speaker })));
    expect(world.site.count("fetch_session_msgs")).toBe(1);
  });

  it.each(["newest", "oldest"])("reads all in order when a page keeps the %s", async (keeps) => {
    const world = await World.start();
    Object.assign(world.site.messages, { keeps, pageSize: 3 });
    for (const text of numbered(10)) world.site.messages.write(ALICE, text);
    await world.poll();
    expect(world.events.texts()).toEqual(numbered(10));
    expect(world.events.accepted).toHaveLength(10);
  });

  it("records a gap rather than page back without end", async () => {
    const world = await World.start();
    world.site.messages.pageSize = 1;
    for (const text of numbered(15)) world.site.messages.write(ALICE, text);
    await world.poll();
    expect(world.events.texts()).toEqual(numbered(15).slice(4));
    expect(world.events.gaps).toMatchObject([{ chat: `private:${ALICE.uid}` }]);
  });

  it("hears other chats while one cannot be read", async () => {
    const world = await World.start();
    const { messages } = world.site;
    const answer = messages.answer.bind(messages);
    messages.answer = (path, query, ...rest) =>
      query.get("talker_id") === "30001" ? { code: -500 } : answer(path, query, ...rest);
    messages.write(30001, "读不到");
    messages.write(ALICE, "在吗");
    await world.poll();
    await world.poll();
    expect(world.events.texts()).toEqual(["在吗"]);
  });

  it("pages through many chats, and loses none to a failed page", async () => {
    const world = await World.start();
    world.site.messages.sessionsPerPage = 2;
    for (const [index, text] of numbered(5).entries()) {
      world.clock.jump(10_000);
      world.site.messages.write(30000 + index, text);
    }
    world.site.faultNext("get_sessions", { code: -500 });
    await world.pass(130_000);
    expect(world.events.texts().sort()).toEqual(numbered(5));
  });

  it("leaves what came before it was first enabled, but not what came while it was stopped", async () => {
    const world = await World.open();
    world.site.messages.pageSize = 3;
    for (const text of numbered(30)) world.site.messages.write(ALICE, text);
    world.clock.jump(60_000);
    await world.restart();
    await world.connector.stop();
    world.site.messages.write(ALICE, "新的");
    world.clock.jump(3_600_000);
    await world.restart();
    expect(world.events.texts()).toEqual(["新的"]);
    expect(world.site.count("fetch_session_msgs")).toBe(2);
  });

  it("moves no cursor past a message that the store refused", async () => {
    const world = await World.start();
    await world.hearMessage();
    const { accept } = world.events;
    world.events.accept = () => Promise.reject(new Error("disk full"));
    world.site.messages.write(ALICE, "别丢了");
    await world.poll();
    world.events.accept = accept;
    await world.poll();
    expect(world.events.texts()).toEqual(["在吗", "别丢了"]);
  });

  it("hears what a send has marked as read, and takes the account's own words for an echo", async () => {
    const world = await World.start();
    const bubble = await world.hearMessage();
    world.site.messages.write(ALICE, "还有一件事");
    const { platformId } = await world.send(bubble);
    await world.poll();
    expect(world.events.texts()).toEqual(["在吗", "还有一件事"]);
    expect(world.events.echoes).toMatchObject([{ chat: WITH_ALICE, platformId }]);
  });

  it("retracts what is withdrawn, before or after it was heard", async () => {
    const world = await World.start();
    const { messages } = world.site;
    const heard = messages.write(ALICE, "说错了");
    await world.poll();
    messages.withdraw(ALICE.uid, heard);
    messages.withdraw(ALICE.uid, messages.write(ALICE, "密码是 1234"));
    await world.poll();
    expect(world.events.texts()).toEqual(["说错了"]);
    expect(world.events.recalls[0]).toEqual({ chat: `private:${ALICE.uid}`, platformId: heard });
  });

  it("ignores machines, counts bad rows once, and keeps placeholders", async () => {
    const world = await World.start();
    const { messages } = world.site;
    for (const msg_source of [5, 9, 17, 19]) messages.write(ALICE, "自动回复", { msg_source });
    messages.write(ALICE, "[]", { msg_type: 18 });
    messages.write(ALICE, "", { content: "{" });
    messages.write(ALICE, "", { msg_type: 99 });
    messages.write(ALICE, "", { msg_type: 2, content: '{"url":"x"}' });
    messages.write(ALICE, "", { msg_type: 7, content: '{"title":"猫"}' });
    messages.write(1, "系统通知");
    messages.session(1).system_msg_type = 1;
    messages.write(2, "粉丝团");
    messages.session(2).session_type = 2;
    await world.pass(120_000);
    expect(world.events.accepted.flatMap(({ segments }) => segments)).toEqual([
      { kind: "media", media: "image" },
      { kind: "media", media: "share", label: "猫" },
    ]);
    expect(world.events.badInputs).toBe(2);
  });
});

describe("sending a private message", () => {
  it("sends the words as they are, to someone who wrote before a restart", async () => {
    const world = await World.start();
    const bubble = await world.hearMessage('"a"&b=%20\\\n好');
    await world.restart();
    const { platformId } = await world.send(bubble);
    expect(world.site.messages.posted).toEqual([{ to: ALICE.uid, text: bubble.text, id: platformId }]);
  });

  it("refuses to write first, even after an automatic greeting", async () => {
    const world = await World.start();
    world.site.messages.write(ALICE, "我们已互相关注", { msg_source: 17 });
    await world.poll();
    expect((await world.send(world.bubble("你好"))).kind).toBe("refused");
    expect(world.site.count("send_msg")).toBe(0);
  });

  it("obeys both limits of length", async () => {
    const world = await World.start();
    await world.hearMessage();
    const kinds = [];
    for (const text of ["好".repeat(500), "a".repeat(501), "😀".repeat(499)])
      kinds.push((await world.send(world.bubble(text))).kind);
    expect(kinds).toEqual(["sent", "refused", "refused"]);
    expect(world.site.count("send_msg")).toBe(1);
  });

  it("finds a lost send that shows late, below the cursor, and not an earlier one with its words", async () => {
    const world = await World.start();
    await world.send(await world.hearMessage());
    const bubble = await world.hearMessage();
    const submittedAt = world.clock.now();
    world.site.faultNextSend("store-late");
    expect((await world.send(bubble)).kind).toBe("unknown");
    await world.hearMessage();
    await world.restart();
    world.events.echoes.length = 0;
    await world.connector.seekProof(bubble, submittedAt);
    expect(world.events.echoes).toEqual([]);
    world.site.catchUp();
    await world.connector.seekProof(bubble, submittedAt);
    expect(world.events.echoes).toMatchObject([{ platformId: world.site.messages.posted[1].id }]);
  });
});
