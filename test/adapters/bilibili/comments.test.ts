import { describe, expect, it } from "vitest";
import { DAY } from "../../../src/base/clock.js";
import { ALICE, World } from "./world.js";

const POST = { type: 17, oid: "1270000000000000037", title: "今天的晚霞" };
const numbered = (length) => Array.from({ length }, (_, index) => `第${index}楼`);

describe("hearing comments", () => {
  it("gives a comment in both feeds once, with its area, title and window", async () => {
    const world = await World.start();
    const sentAt = world.clock.now();
    const id = world.site.comments.write(ALICE, "在哪拍的", { area: POST, feeds: ["reply", "at"] });
    await world.poll();
    await world.restart();
    expect(world.events.accepted).toEqual([
      {
        chat: { kind: "comments", peer: "17-1270000000000000037" },
        platformId: id,
        sentAt,
        speaker: { id: `bilibili:${ALICE.uid}`, name: "阿梨" },
        segments: [{ kind: "text", text: "在哪拍的" }],
        isAddressed: true,
        polledEveryMs: expect.any(Number),
        chatTitle: "今天的晚霞",
        limits: { needsWindow: true, maxTextLength: 950 },
        window: { handle: `${id}:${id}`, closesAt: sentAt + 2 * DAY, maxBubbles: 1 },
      },
    ]);
  });

  it("says what a nested comment replies to", async () => {
    const world = await World.start();
    const { comments } = world.site;
    const root = comments.write(1, "楼主", { feeds: [] });
    const middle = comments.write(2, "二楼", { replyTo: root });
    comments.write(ALICE, " 回复 @用户2 :同意", { replyTo: middle, feeds: ["at"] });
    await world.poll();
    expect(world.events.texts()).toEqual(["二楼", "同意"]);
    expect(world.events.accepted).toMatchObject([
      { quotes: root, quotedText: "楼主" },
      { quotes: middle, quotedText: "二楼" },
    ]);
  });

  it.each(["reply", "at"])("pages the %s feed back to its mark, and takes no backlog", async (feed) => {
    const world = await World.open();
    const write = (text) => world.site.comments.write(ALICE, text, { feeds: [feed] });
    world.site.comments.pageSize = 2;
    numbered(20).forEach(write);
    world.clock.jump(5000);
    await world.restart();
    numbered(5).forEach(write);
    await world.poll();
    expect(world.events.texts()).toEqual(numbered(5));
    expect(world.site.count(feed)).toBe(1 + 3);
  });

  it("records a gap at the page cap, and for an aggregate that changes in place", async () => {
    const world = await World.start();
    const { comments } = world.site;
    comments.pageSize = 1;
    for (const text of numbered(12)) comments.write(ALICE, text);
    await world.poll();
    expect([world.events.accepted.length, world.events.gaps.length]).toEqual([10, 1]);
    comments.pageSize = 20;
    await world.poll();
    comments.write(ALICE, "被合并的", { aggregates: true });
    comments.write(7, "露出来的", { aggregates: true });
    await world.pass(120_000);
    expect(world.events.texts().slice(12)).toEqual(["露出来的"]);
    expect(world.events.gaps).toHaveLength(2);
  });

  it("skips its own comments and notices without one, and counts a bad item once", async () => {
    const world = await World.start();
    const { comments } = world.site;
    comments.write("20001", "自己的");
    comments.feeds.reply.push({ id: 1, item: { source_id: 0 } }, { id: 2, user: null });
    comments.write(ALICE, "好的");
    await world.pass(120_000);
    expect([world.events.texts(), world.events.badInputs]).toEqual([["好的"], 1]);
  });

  it("offers again what the store refused", async () => {
    const world = await World.start();
    world.site.comments.write(ALICE, "别丢了");
    world.events.diskFull = true;
    await world.poll();
    world.events.diskFull = false;
    await world.poll();
    expect(world.events.texts()).toEqual(["别丢了"]);
  });
});

describe("answering a comment", () => {
  it("posts under it, and never vouches that it can be seen", async () => {
    const world = await World.start();
    world.site.comments.hides = true;
    const root = world.site.comments.write(1, "楼主", { area: POST, feeds: [] });
    const outcome = await world.send(await world.hearComment("谢谢", { area: POST, replyTo: root }));
    const parent = world.events.accepted[0].platformId;
    expect(world.site.comments.posted).toEqual([
      { area: `17-${POST.oid}`, root, parent, text: "回复 @阿梨 :谢谢", id: outcome.platformId },
    ]);
    expect(outcome.caveat.en).toMatch(/visibility is unknown/);
  });

  it("names whom it answers only inside a thread, once, and within the length", async () => {
    const world = await World.start();
    const { comments } = world.site;
    const root = comments.write(1, "楼主", { feeds: [] });
    await world.send(await world.hearComment("谢谢"));
    await world.send(await world.hearComment("回复 @阿梨：好", { replyTo: root }));
    const name = "长".repeat(40);
    comments.write({ uid: 7, name }, "在吗", { replyTo: root });
    await world.poll();
    const { chat, window, limits } = world.events.accepted.at(-1);
    const longest = "字".repeat(limits.maxTextLength);
    await world.send(world.bubble(longest, chat, window.handle));
    expect(comments.posted.map(({ text }) => text)).toEqual(["谢谢", "回复 @阿梨 :好", `回复 @${name} :${longest}`]);
  });

  it("stores no name where forgetting would miss it, and looks it up again after a restart", async () => {
    const world = await World.start({ privateMessages: false });
    const root = world.site.comments.write(1, "楼主", { feeds: [] });
    const bubble = await world.hearComment("谢谢", { replyTo: root });
    expect(JSON.stringify([bubble.window, [...(await world.events.loadNotes())]])).not.toContain(ALICE.name);
    world.site.messages.write({ ...ALICE, name: "改名了" }, "在吗");
    await world.restart();
    await world.send(bubble);
    expect(world.site.comments.posted).toMatchObject([{ text: "回复 @改名了 :谢谢" }]);
  });

  it("refuses a lone punctuation mark without asking Bilibili", async () => {
    const world = await World.start();
    const bubble = await world.hearComment("？");
    expect([(await world.send(bubble)).kind, world.site.count("add")]).toEqual(["refused", 0]);
    expect((await world.send({ ...bubble, text: "？？" })).kind).toBe("sent");
  });

  it("refuses a comment that answers nobody", async () => {
    const world = await World.start();
    const bubble = await world.hearComment();
    expect((await world.send({ ...bubble, window: undefined })).kind).toBe("refused");
    expect(world.site.count("add")).toBe(0);
  });

  it("finds a lost send at the end of a long thread, and not the same words to someone else", async () => {
    const world = await World.start();
    const { comments } = world.site;
    const root = comments.write(1, "楼主", { feeds: [] });
    for (const text of numbered(90)) comments.write(2, text, { replyTo: root, feeds: [] });
    const other = await world.hearComment("谢谢", { replyTo: root });
    const bubble = await world.hearComment("谢谢", { replyTo: root });
    await world.send(other);
    world.site.faultNextSend("store-late");
    expect((await world.send(bubble)).kind).toBe("unknown");
    await world.connector.seekProof(bubble, world.clock.now());
    expect(world.events.lateOutcomes).toEqual([]);
    world.site.catchUp();
    await world.connector.seekProof(bubble, world.clock.now());
    expect(world.events.lateOutcomes).toMatchObject([{ outcome: { kind: "sent", platformId: comments.posted[1].id } }]);
  });
});
