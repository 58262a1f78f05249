import { describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../../src/base/clock.js";
import { listen, say } from "../../simulators/model.js";
import { later, SELF } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

describe("a message that comes again", () => {
  it("is stored and answered once, across a restart too", async () => {
    const world = await startWorld();
    const message = world.message("private", 1, 1, "在吗");
    await Promise.all([world.hear(message), world.hear(message)]);
    await world.restart();
    expect(await world.hear({ ...message, fromHistory: true })).toMatchObject({ status: "duplicate" });
    expect(world.qq.texts).toHaveLength(1);
    expect((await world.status()).messages.accepted).toBe(1);
  });

  it("is known by its place once the platform has renumbered it", async () => {
    const world = await startWorld();
    const first = await world.private(1, "在吗", { sequence: "41" });
    expect(await world.hear({ ...first, platformId: "new", fromHistory: true })).toMatchObject({ status: "duplicate" });
    expect(await world.hear({ ...first, platformId: "next", sequence: "42", fromHistory: true })).toMatchObject({
      status: "pending",
    });
  });
});

describe("a message that only looks familiar", () => {
  it("is kept when its id collides in another chat, for another speaker or on another day", async () => {
    const world = await startWorld();
    const same = { platformId: "7" };
    await world.private(1, "一", same);
    await world.group(500, 1, "一", same);
    await world.group(500, 2, "一", same);
    await world.skip(HOUR);
    await world.private(1, "二", same);
    expect((await world.status()).messages.accepted).toBe(4);
  });

  it("is kept when someone repeats themselves within a second", async () => {
    const world = await startWorld();
    await world.private(1, "哈");
    expect(await world.private(1, "哈")).toMatchObject({ status: "pending" });
  });
});

describe("age", () => {
  it("makes context of what predates the first connection", async () => {
    const world = await startWorld();
    await world.private(1, "很久以前", { sentAt: world.clock.now() - MINUTE, fromHistory: true });
    expect([world.model.calls, await world.alerts()]).toEqual([[], []]);
    await world.private(1, "现在");
    expect(world.model.last.prompt).toMatch(/\nm1 .*很久以前/);
  });

  it("answers what was missed while down, up to maxAgeHours", async () => {
    const world = await startWorld({ turn: { maxAgeHours: 2 } });
    world.clock.jump(5 * HOUR);
    await world.restart();
    const ago = (hours) => ({ sentAt: world.clock.now() - hours * HOUR, fromHistory: true });
    expect(await world.private(1, "太早", ago(3))).toMatchObject({ status: "context" });
    expect(await world.private(2, "刚好", ago(1))).toMatchObject({ status: "pending" });
    await world.group(500, 3, "不是对它说的", ago(3));
    await world.private(4, "首次连接之前", ago(6));
    expect(await world.status()).toMatchObject({
      late: [{ conversation: "qq:private:1", messages: 1 }],
      alerts: [{ cause: "late:qq" }],
    });
  });
});

describe("in a group", () => {
  it.each([
    ["a mention", "看看", { mention: true }, "pending"],
    ["its name", "小满觉得呢", {}, "pending"],
    ["an alias", "ask ANN about it", {}, "pending"],
    ["its account's nickname", "阿澄在吗", {}, "pending"],
    ["its group card", "花匠你说", {}, "pending"],
    ["an alias inside a word", "we planned it", {}, "context"],
    ["a mention of everyone", [{ kind: "mention_all" }], {}, "context"],
    ["a mention of someone else", [{ kind: "mention", speaker: "qq:9" }], {}, "context"],
    ["a quote of a message that we lack", "对", { quotes: "gone" }, "context"],
  ])("judges %s", async (_, words, options, status) => {
    const world = await startWorld({ persona: { aliases: ["Ann"] } });
    await world.qq.events.describe({ kind: "group", peer: "500" }, { selfName: "花匠" });
    expect(await world.group(500, 1, words, options)).toMatchObject({ status });
    expect(world.model.calls).toHaveLength(status === "pending" ? 1 : 0);
  });

  it("a quote of its words addresses it, and is shown from our own store", async () => {
    const world = await startWorld();
    world.model.next(say("薄荷要晒太阳"));
    await world.group(500, 1, "小满");
    await world.group(500, 2, "真的吗", { quotes: world.qq.attempts[0].platformId });
    expect(world.model.last.prompt).toMatch(/→ .*\(引用 m2 你: "薄荷要晒太阳"\) "真的吗"/);
  });

  it("whoever was answered may follow up for two minutes, and nobody else", async () => {
    const world = await startWorld();
    await world.group(500, 1, "小满");
    world.model.script = listen;
    await world.pass(2 * MINUTE - 1000);
    expect(await world.group(500, 2, "路过")).toMatchObject({ status: "context" });
    expect(await world.group(500, 1, "然后呢")).toMatchObject({ status: "pending" });
    await world.pass(2000);
    expect(await world.group(500, 1, "算了")).toMatchObject({ status: "context" });
  });

  it("its own account never addresses it", async () => {
    const world = await startWorld();
    expect(await world.group(500, SELF.slice(3), "我是小满")).toMatchObject({ status: "context" });
  });
});

describe("what the operator shuts out", () => {
  it("is not stored", async () => {
    const world = await startWorld({
      blocked: [9],
      qq: { groups: { allow: [500, 501], deny: [501] } },
    });
    await world.private(9, "在吗");
    for (const [group, user] of [
      [500, 9],
      [501, 1],
      [502, 1],
      [500, 1],
    ])
      await world.group(group, user, "小满");
    expect((await world.rows("messages")).filter(({ own }) => !own)).toMatchObject([
      { conversation: "qq:group:500", speaker: "qq:1" },
    ]);
  });

  it("is owed nothing if it was already pending", async () => {
    const world = await startWorld({ turn: { settleMs: 1000 } });
    await world.private(9, "在吗");
    await world.restart({ blocked: [9] });
    await world.pass(5000);
    expect(world.model.calls).toEqual([]);
    expect((await world.status()).messages.pending).toBe(0);
  });
});

describe("a burst", () => {
  it("gets one turn once it has settled", async () => {
    const world = await startWorld({ turn: { settleMs: 1500 } });
    const began = world.clock.now();
    for (const words of ["一", "二", "三"]) {
      await world.private(1, words);
      await world.pass(1000);
    }
    await world.pass(5000);
    expect(world.model.calls.map(({ at }) => at - began)).toEqual([3500]);
    expect(world.model.last.prompt.match(/^→ m/gm)).toHaveLength(3);
  });

  it("gets its turn at the ceiling if it never settles", async () => {
    const world = await startWorld({ turn: { settleMs: 1500, maxSettleMs: 4000 } });
    const began = world.clock.now();
    for (let n = 0; n < 6; n++) {
      await world.private(1, `第${n}条`);
      await world.pass(900);
    }
    expect(world.model.calls[0].at - began).toBe(4000);
  });

  it("in a group includes what follows a bare mention, in order", async () => {
    const world = await startWorld({ turn: { settleMs: 1500 } });
    await world.group(500, 1, [], { mention: true });
    await world.pass(1000);
    await world.group(500, 1, "周末去哪");
    await world.pass(1000);
    expect(world.model.calls).toEqual([]);
    await world.pass(500);
    expect(world.model.last.prompt).toMatch(/@你\nm2 .*"周末去哪"$/);
  });
});

it("a question that follows a bare mention while the model is thinking gets its own turn", async () => {
  const world = await startWorld();
  const answer = later();
  world.model.next(answer);
  await world.group(500, 1, [], { mention: true });
  await world.group(500, 1, "周末去哪");
  answer.give(listen());
  await world.settle();
  expect(world.model.last.prompt).toMatch(/→ .*周末去哪/);
});

it("a typing notice prolongs a burst, up to the ceiling", async () => {
  const world = await startWorld({ turn: { settleMs: 1500, maxSettleMs: 8000 } });
  const began = world.clock.now();
  const [one, two] = [await world.private(1, "我跟你说"), await world.private(2, "我也说")];
  await world.pass(1000);
  await Promise.all([one, two].map(({ chat }) => world.qq.events.typing(chat)));
  await world.pass(4000);
  await world.qq.events.typing(two.chat);
  await world.pass(10_000);
  expect(world.model.calls.map(({ at }) => at - began)).toEqual([6000, 8000]);
});

describe("names", () => {
  it.each([
    ["阿\u202e禾\u2066\u200f", "阿禾"],
    ["两\n\u0007行\u200b", "两 行"],
    ["\u3164\u200d\u{e0041}", ""],
    ["👩‍🌾❤️", "👩‍🌾❤️"],
  ])("are stored without what cannot be seen: %j", async (name, clean) => {
    const world = await startWorld();
    await world.group(500, 1, "早", { name, chatTitle: `群${name}` });
    expect(await world.rows("messages")).toMatchObject([{ name: clean }]);
    expect(await world.rows("conversations")).toContainEqual(expect.objectContaining({ title: `群${clean}` }));
  });

  it("follow a mention in the prompt, as given or as last spoken in that chat alone", async () => {
    const world = await startWorld();
    await world.group(500, 2, "在", { name: "老周" });
    await world.group(600, 3, "在", { name: "别群的名字" });
    await world.pass(MINUTE);
    const mentions = [{ speaker: "qq:2" }, { speaker: "qq:3" }, { speaker: "qq:4", name: '小\u202e"吴' }];
    const segments = mentions.map((it) => ({ kind: "mention", ...it }));
    await world.group(500, 1, segments, { mention: true });
    expect(world.model.calls.at(-1).prompt).toContain('@qq:2("老周") @qq:3 @qq:4("小\\"吴")');
  });
});

it("keeps a message's sequence for a reply that quotes it", async () => {
  const world = await startWorld();
  world.model.next({ say: [{ text: "这句", quote: "m1" }] });
  await world.group(500, 1, "在吗", { mention: true, sequence: "41" });
  expect(world.qq.attempts).toMatchObject([{ quoted: { sequence: "41", storedAt: world.clock.now() } }]);
});
