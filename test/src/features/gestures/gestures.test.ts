import { describe, expect, it } from "vitest";
import { REASONS } from "../../../../adapters/onebot/outcome.js";
import { HOUR, MINUTE } from "../../../../src/base/clock.js";
import { forget } from "../../../../src/forget/forget.js";
import { resolveBubble } from "../../../../src/outbox/resolve.js";
import { listen, say } from "../../../simulators/model.js";
import { later } from "../../../support/stand-ins.js";
import { startWorld } from "../../../support/world.js";

const ALL = ["react", "poke", "repeat", "withdraw", "face"];

function ableWorld(settings = {}, names = ALL) {
  return startWorld({ qq: { chattiness: 0 }, ...settings }, ({ qq }) => {
    qq.acts = { in: { group: names }, faces: ["赞", "笑哭"] };
  });
}

function answer(world, decision, text = "小满") {
  world.model.next(decision);
  return world.group(500, 1, text);
}

const done = ({ qq }) => qq.attempts.map(({ act, text, quotes, mentions }) => [act, text, quotes ?? mentions[0]]);

describe("an act", () => {
  it("is a whole answer, costs one call and joins the history", async () => {
    const world = await ableWorld();
    await answer(world, { acts: [{ react: "m1", face: "[赞]" }, { poke: "qq:1" }, { face: "笑哭" }] }, "小满我上岸了");
    expect(done(world)).toEqual([
      ["react", "赞", "heard-1"],
      ["poke", "poke", "qq:1"],
      ["face", "笑哭", undefined],
    ]);
    expect(await world.status()).toMatchObject({
      messages: { pending: 0 },
      outbox: { delivered: 3 },
      usage: { calls: 1 },
    });
    await answer(world, listen());
    expect(world.model.last.prompt).toContain(
      'm2 你: (引用 m1 qq:1: "小满我上岸了") [贴了表情 "赞"]\nm3 你: [戳了戳] @qq:1\nm4 你: [表情 "笑哭"]\n',
    );
  });

  it.each([
    [{ acts: false }, ALL],
    [{}, []],
    [{}, ["face"]],
  ])("is neither offered nor done with %j where the connector can do %j", async (settings, names) => {
    const world = await ableWorld(settings, names);
    await answer(world, { say: ["好"], acts: [{ react: "m1", face: "赞" }] });
    await answer(world, listen());
    expect(done(world)).toEqual([[undefined, "好", undefined]]);
    expect(world.model.last.prompt).not.toContain('"react"');
    expect(world.model.last.prompt).toContain("你上次的 acts 没有全部生效");
  });

  it.each([
    { react: "m1", face: "赞" },
    { react: "m2", face: "没有这个" },
    { repeat: "m1" },
    { poke: "qq:2" },
    { withdraw: "m2" },
    { dance: true },
    "poke",
  ])("reaches nothing outside its conversation, and nothing made up: %j", async (act) => {
    const world = await ableWorld();
    world.model.next(listen());
    await world.private(2, "悄悄话");
    await answer(world, { ...say("好"), acts: [act] });
    expect(world.qq.texts).toEqual(["好"]);
  });

  it("has a limit for each hour", async () => {
    const world = await ableWorld();
    const poke = (n) => answer(world, { acts: [{ poke: "qq:1" }, { poke: "qq:1" }] }, `小满${n}`);
    for (let n = 0; n < 5; n++) await poke(n);
    expect(world.qq.attempts).toHaveLength(3);
    await world.live(HOUR);
    await poke(5);
    expect(world.qq.attempts).toHaveLength(4);
  });

  it("that is refused costs the words nothing", async () => {
    const world = await ableWorld();
    world.qq.fate = ({ act }) => (act ? { kind: "refused", reason: REASONS.unsupported } : undefined);
    for (let n = 0; n < 3; n++) await answer(world, { say: [`好${n}`], acts: [{ poke: "qq:1" }] }, `小满${n}`);
    expect(await world.status()).toMatchObject({ outbox: { failed: 3, delivered: 3 }, alerts: [] });
  });

  it("that a crash cuts off is done again only on the operator's word", async () => {
    const world = await ableWorld();
    world.qq.fate = () => later();
    await answer(world, { acts: [{ poke: "qq:1" }] });
    world.qq.fate = () => undefined;
    await world.restart();
    await world.live(HOUR);
    expect([world.qq.attempts.length, (await world.status()).outbox.unknown]).toEqual([1, 1]);
    await world.command((tx) => resolveBubble(tx, 1, "resend"));
    expect(done(world)).toEqual(Array(2).fill(["poke", "poke", "qq:1"]));
  });

  it("is forgotten with the person, as are their own", async () => {
    const world = await ableWorld();
    await world.notice(500, 4321, "joined");
    await world.notice(500, 1, "poke", { target: { id: "qq:4321", name: "用户4321" } });
    await answer(world, { acts: [{ poke: "qq:4321" }] });
    expect(world.qq.attempts).toHaveLength(1);
    await world.command((tx) => forget(tx, { person: "qq:4321" }));
    const rows = [
      await world.rows("messages"),
      await world.rows("bubbles"),
      await world.rows("turns"),
      await world.rows("names"),
    ];
    expect(JSON.stringify(rows)).not.toMatch(/qq:4321|用户4321/);
  });
});

describe("a repeat", () => {
  it.each([
    ["好耶", ["好耶"]],
    ["**好耶**<|im_end|>", ["好耶"]],
    ['{"say":["好耶"]}', []],
    ["长".repeat(101), []],
  ])("of %s passes the checks on its own words", async (line, sent) => {
    const world = await ableWorld();
    await world.group(500, 2, line);
    await answer(world, { acts: [{ repeat: "m1" }] });
    expect(done(world)).toEqual(sent.map((text) => [undefined, text, undefined]));
  });

  it("joins a chain once, even if the words are given too", async () => {
    const world = await ableWorld();
    await world.group(500, 2, "好耶");
    await answer(world, { say: ["好耶"], acts: [{ repeat: "m1" }] });
    await answer(world, { acts: [{ repeat: "m1" }] }, "小满再来");
    expect(world.qq.texts).toEqual(["好耶"]);
  });

  it("goes with its source, even while it is being typed", async () => {
    const world = await ableWorld({ pacing: true });
    const source = await world.group(500, 2, "我，王五");
    await answer(world, { acts: [{ repeat: "m1" }] });
    await world.recall(source);
    await world.pass(MINUTE);
    expect(world.qq.texts).toEqual(["嗯"]);
    expect(await world.dump()).not.toContain("王五");
  });

  it("of a sticker is left to the connector, once", async () => {
    const world = await ableWorld();
    await world.group(500, 2, [{ kind: "media", media: "sticker", label: "猫猫" }]);
    for (const text of ["小满", "小满再来"]) await answer(world, { acts: [{ repeat: "m1" }] }, text);
    expect(done(world)).toEqual([["repeat", "猫猫", "heard-1"]]);
  });
});

describe("a withdrawal", () => {
  it("takes its line out of the history, and leaves the correction", async () => {
    const world = await ableWorld();
    await answer(world, say("下午三点集合"));
    await answer(world, { say: ["是下午四点集合"], acts: [{ withdraw: "m2" }] }, "不对吧");
    await answer(world, listen(), "好");
    expect(done(world)[1]).toEqual(["withdraw", "withdraw", "sent-1"]);
    expect(world.model.last.prompt).toContain('m4 你: [撤回了一条消息]\nm5 你: "是下午四点集合"');
    expect(world.model.last.prompt).not.toContain("三点");
  });

  it("lapses in the outbox once the platform would refuse it", async () => {
    const world = await ableWorld();
    await answer(world, say("三点"));
    world.qq.takeSlot = () => world.clock.now() + MINUTE;
    await answer(world, { acts: [{ withdraw: "m2" }] });
    await world.pass(115_000);
    expect((await world.rows("bubbles"))[1].state).toBe("cancelled");
  });

  it("is not tried after two minutes", async () => {
    const world = await ableWorld();
    await answer(world, say("三点"));
    await world.pass(2 * MINUTE);
    await answer(world, { acts: [{ withdraw: "m2" }] });
    expect(world.qq.texts).toEqual(["三点"]);
  });
});
