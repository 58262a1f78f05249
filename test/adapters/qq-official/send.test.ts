import { describe, expect, it } from "vitest";
import { CALL_MS } from "../../../adapters/qq-official/api.js";
import { DAY, HOUR, MINUTE, SECOND } from "../../../src/base/clock.js";
import { storeText } from "../../../src/base/text.js";
import { ACTIVE, eventually, FRIEND, GROUP, World } from "./world.js";

const IN_GROUP = { group: GROUP.peer };

describe("a reply", () => {
  it.each([
    ["private", {}, HOUR],
    ["group", IN_GROUP, 5 * MINUTE],
  ])("in a %s chat can use all of its window and no more", async (_, writing, lastsMs) => {
    const world = await World.online();
    const [message, other] = [await world.hears("hi", writing), await world.hears("hi", writing)];
    const { handle, closesAt, maxBubbles } = message.window;
    expect(closesAt).toBe(message.sentAt + lastsMs - 20 * SECOND);
    await world.clock.advance(closesAt - world.clock.now());
    for (let number = 1; number <= maxBubbles; number++) {
      const outcome = await world.reply(message, "hello", number);
      expect(world.qq.posted.at(-1)).toMatchObject({ id: outcome.platformId, msgId: handle, msgSeq: number });
    }
    expect((await world.reply(message, "more", maxBubbles + 1)).reason).toMatchObject({
      code: "qq-official.send.windowSpent",
      zh: expect.stringMatching(/^已过回复时限.*（HTTP \d+，错误码 40034128/),
      en: expect.stringMatching(/run out \(HTTP \d+, code 40034128/),
    });
    await world.clock.advance(20 * SECOND);
    expect(await world.reply(other, "late")).toMatchObject({ kind: "refused" });
    expect(world.qq.attempts).toHaveLength(maxBubbles + 2);
  });

  it("arrives as plain text", async () => {
    const world = await World.online();
    const text = '<@A11CE0> <<@a>@b> <qqbot-at-everyone /> <faceType=1,faceId="2",ext=""> 1 < 2 <3 &lt; **x**';
    await world.reply(await world.hears("hi", IN_GROUP), text);
    expect(world.qq.posted).toMatchObject([{ text, hasLiveTag: false }]);
  });

  it("quotes, and is known when quoted, even after a restart", async () => {
    const world = await World.online();
    const message = await world.hears("hi", IN_GROUP);
    await world.reply(message, "hello", 1, { quotes: message.platformId });
    const [post] = world.qq.posted;
    expect(post.quotes).toBe(message.platformId);
    await world.restart();
    const quoting = await world.hears("what?", { ...IN_GROUP, at: false, quoting: post });
    expect(quoting).toMatchObject({ quotes: post.id, quotedText: "hello" });
  });
});

describe("outcomes", () => {
  it("sorts each answer after one attempt, with its trace id and without the text", async () => {
    const world = await World.online();
    const message = await world.hears("hi");
    const codes = (...all) => all.map((code) => ({ code }));
    const faults = {
      not_sent: [...codes(22009, 40034100, 40034004, 304080, 11244), { status: 429 }, { status: 401 }],
      refused: [
        ...codes(304103, 40034005, 40034128, 40034024, 40034027, 40034006, 40054010, 40054007, 22006, 304061, 340069),
        ...codes(40034105, 40034102, 40054002, 40034101, 40054003, 40054004, 40054013, 40054016, 40054005),
        { status: 400, body: { code: 1, err_code: "40034006" } },
      ],
      unknown: [
        ...codes(50055001, 50055002, 40054018, 304023, 304024, 12345),
        { status: 500, code: 40034006 },
        { status: 429, code: 50055001 },
        { status: 302, body: { id: "x" } },
        ...[{}, "text", { id: "" }, { id: "x", code: 7 }, { id: "x", audit_id: "a" }].map((body) => ({ body })),
      ],
    };
    for (const [kind, list] of Object.entries(faults)) {
      for (const fault of list) {
        world.qq.faultNextSend(fault);
        const outcome = await world.reply(message, "private words");
        expect({ fault, ...outcome }).toEqual({ fault, kind, reason: expect.stringContaining("trace 7ace1d") });
        expect(storeText(outcome.reason)).not.toContain("private words");
      }
    }
    expect(world.qq.attempts).toHaveLength(Object.values(faults).flat().length);
  });

  it("is unknown when the answer is lost, too large, late or cut off by a stop", async () => {
    const world = await World.online(ACTIVE);
    world.qq.faultNextSend("drop", "store_then_drop", { body: { id: "x", pad: "x".repeat(1e5) } });
    for (const text of ["a", "b", "c"]) expect((await world.send(FRIEND, text)).kind).toBe("unknown");
    for (const giveUp of [() => world.clock.advance(CALL_MS), () => world.connector.stop()]) {
      const before = world.qq.posted.length;
      world.qq.faultNextSend("store_then_hang");
      const outcome = world.send(FRIEND, "d");
      await eventually(() => expect(world.qq.posted).toHaveLength(before + 1));
      await giveUp();
      expect((await outcome).kind).toBe("unknown");
    }
    expect(world.qq.attempts).toHaveLength(5);
    expect((await world.send(FRIEND, "e")).kind).toBe("not_sent");
  });

  it("is not sent when QQ cannot be reached", async () => {
    const world = await World.create();
    const gone = await World.create();
    await gone.qq.close();
    await world.restart({ ...ACTIVE, apiUrl: gone.qq.url });
    expect(await world.send(FRIEND, "a")).toEqual({
      kind: "not_sent",
      reason: expect.stringContaining("ECONNREFUSED"),
    });
  });

  it("takes a used number as a refusal only if that bubble was never in doubt", async () => {
    const world = await World.online();
    const message = await world.hears("hi");
    world.qq.faultNextSend("store_then_drop");
    await world.reply(message, "once", 1, { bubble: 70 });
    expect((await world.reply(message, "once", 1, { bubble: 70 })).kind).toBe("unknown");
    expect((await world.reply(message, "other", 1, { bubble: 71 })).kind).toBe("refused");
    expect(world.qq.texts()).toEqual(["once"]);
  });

  it("reports a review's result, whether it follows the answer or overtakes it", async () => {
    const world = await World.online(ACTIVE);
    world.qq.faultNextSend("audit", "audit", { body: { audit_id: "early" } });
    for (const text of ["good", "bad"]) expect((await world.send(FRIEND, text)).kind).toBe("unknown");
    world.qq.review(true);
    world.qq.review(false);
    world.qq.gateway.dispatch("MESSAGE_AUDIT_PASS", { audit_id: "early", message_id: "m" });
    await world.hears("this follows the results");
    expect(world.events.lateOutcomes).toMatchObject([
      { outgoing: { text: "good" }, outcome: { kind: "sent", platformId: world.qq.posted[0].id } },
      { outgoing: { text: "bad" }, outcome: { kind: "refused" } },
    ]);
    expect(await world.send(FRIEND, "quick")).toEqual({ kind: "sent", platformId: "m" });
  });
});

describe("the token", () => {
  it("is renewed in its last minute, once for all sends, and kept while a renewal fails", async () => {
    const world = await World.online(ACTIVE);
    const sendThree = () => Promise.all(["a", "b", "c"].map((text) => world.send(FRIEND, text)));
    await world.clock.advance(2 * HOUR - MINUTE);
    await sendThree();
    expect(world.qq.tokenRequests).toBe(1);
    await world.clock.advance(30 * SECOND);
    world.qq.tokenError = 100001;
    await sendThree();
    expect(world.qq.tokenRequests).toBe(2);
    await world.clock.advance(30 * SECOND);
    expect(await world.send(FRIEND, "d")).toEqual({ kind: "not_sent", reason: expect.stringContaining("100001") });
    world.qq.tokenError = undefined;
    await sendThree();
    expect([world.qq.tokenRequests, world.qq.posted.length]).toEqual([4, 9]);
  });

  it("is replaced when QQ refuses it, but not when QQ refuses the address", async () => {
    const world = await World.online(ACTIVE);
    world.qq.expireTokens();
    expect((await world.send(FRIEND, "a")).kind).toBe("not_sent");
    world.qq.allowsAddress = false;
    expect(await world.send(FRIEND, "a")).toEqual({ kind: "not_sent", reason: expect.stringContaining("allow-list") });
    world.qq.allowsAddress = true;
    expect((await world.send(FRIEND, "a")).kind).toBe("sent");
    expect(world.qq.tokenRequests).toBe(2);
  });
});

describe("without a window", () => {
  it("sends only in the kinds of chat that the operator allows, and only to this app's people", async () => {
    const world = await World.online({ activeMessages: { private: true, groups: false } });
    expect((await world.hears("hi")).limits).toEqual({ barsLinks: true, needsWindow: false });
    expect((await world.hears("hi", IN_GROUP)).limits).toEqual({ barsLinks: true, needsWindow: true });
    expect((await world.send(GROUP, "a")).kind).toBe("refused");
    expect((await world.send({ kind: "private", peer: "555-A11CE0" }, "b")).kind).toBe("refused");
    expect((await world.send(FRIEND, "c")).kind).toBe("sent");
    expect(world.qq.attempts).toEqual([{ msg_type: 0, content: "c" }]);
  });

  it("only replies for a day after QQ refuses, even over a restart", async () => {
    const world = await World.online(ACTIVE);
    world.qq.allowsActive.group = false;
    await world.send(GROUP, "a");
    await world.restart(ACTIVE);
    expect(world.events.names.get("group:C1A55").limits.needsWindow).toBe(true);
    expect((await world.send(GROUP, "b")).kind).toBe("refused");
    expect((await world.reply(await world.hears("hi", IN_GROUP), "c")).kind).toBe("sent");
    expect(world.qq.attempts).toHaveLength(2);
    world.qq.allowsActive.group = true;
    world.clock.jump(DAY);
    expect((await world.send(GROUP, "d")).kind).toBe("sent");
  });

  it("follows a person's switch", async () => {
    const world = await World.online(ACTIVE);
    for (const [type, needsWindow] of Object.entries({ C2C_MSG_REJECT: true, C2C_MSG_RECEIVE: false })) {
      world.qq.notify(type, "A11CE0");
      expect((await world.hears("hi")).limits.needsWindow).toBe(needsWindow);
      expect(world.events.names.get(`private:${FRIEND.peer}`).limits.needsWindow).toBe(needsWindow);
    }
  });

  it("keeps to 20 a minute in a chat, and 30 in all", async () => {
    const world = await World.online(ACTIVE);
    const later = world.clock.now() + MINUTE;
    const slots = () => [FRIEND, GROUP].map((chat) => world.connector.takeSlot(chat));
    for (let n = 0; n < 20; n++) await world.send(FRIEND, "a");
    expect(slots()).toEqual([later, null]);
    for (let n = 0; n < 10; n++) await world.send(GROUP, "a");
    expect(slots()).toEqual([later, later]);
    await world.clock.advance(MINUTE);
    expect(slots()).toEqual([null, null]);
  });
});

describe("pausing a chat", () => {
  it("holds back no other chat, whatever QQ refused and whether or not it answered", async () => {
    const world = await World.online(ACTIVE);
    const codes = [40054002, 40054016, 40034101, 40034006, 40034100, 50055001, 40034105];
    for (const fault of ["drop", ...codes.map((code) => ({ code }))]) {
      world.qq.faultNextSend(fault);
      expect((await world.send(GROUP, "a")).kind).not.toBe("sent");
      expect([world.connector.takeSlot(FRIEND), (await world.send(FRIEND, "b")).kind]).toEqual([null, "sent"]);
    }
    await world.hears("hi");
    expect([[...world.events.silences.keys()], world.events.status.state]).toEqual([[`group:${GROUP.peer}`], "online"]);
  });

  it("lasts five minutes after a mute, whatever is said there", async () => {
    const world = await World.online();
    world.qq.faultNextSend({ code: 40054002 });
    await world.reply(await world.hears("hi", IN_GROUP), "a");
    const until = world.clock.now() + 5 * MINUTE;
    await world.clock.advance(SECOND);
    await world.hears("still muted", IN_GROUP);
    expect(world.events.silences.get("group:C1A55")).toBe(until);
  });

  it("lasts after a removal until the bot is added or a newer message comes", async () => {
    const world = await World.online();
    const old = await world.hears("hi", IN_GROUP);
    world.qq.faultNextSend({ code: 40054003 });
    await world.reply(old, "a");
    world.qq.notify("FRIEND_DEL", "A11CE0");
    world.qq.repeat({ id: old.platformId });
    await eventually(() => expect(world.events.accepted).toHaveLength(2));
    expect(world.events.silences.size).toBe(2);
    await world.clock.advance(SECOND);
    await world.restart();
    world.qq.notify("FRIEND_ADD", "A11CE0");
    await world.hears("welcome back", IN_GROUP);
    expect(world.events.silences.size).toBe(0);
  });
});
