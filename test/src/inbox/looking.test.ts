import { describe, expect, it } from "vitest";
import { defaultCharacter } from "../../../config/character.js";
import { HOUR, MINUTE, SECOND } from "../../../src/base/clock.js";
import { interestsIn } from "../../../src/chat/interests.js";
import { setMuted } from "../../../src/outbox/proactive.js";
import { listen, say } from "../../simulators/model.js";
import { startWorld } from "../../support/world.js";

const to = (user, text) => [
  { kind: "mention", speaker: `qq:${user}` },
  { kind: "text", text },
];
const STICKER = [{ kind: "media", media: "sticker", label: "动画表情" }];

/** Why each turn was opened. */
async function reasons(world) {
  return (await world.rows("turns")).map(({ cues }) => JSON.parse(cues)[0]?.why ?? "asked");
}

async function quietWorld(settings = {}) {
  const world = await startWorld(settings);
  world.model.script = listen;
  await world.group(500, 8, to(9, "到家了"));
  return world;
}

async function afterItSpoke(settings = {}) {
  const world = await quietWorld(settings);
  world.model.next(say("多晒太阳"));
  await world.group(500, 1, "薄荷怎么养", { mention: true });
  return world;
}

describe("after a line of its own", () => {
  it("hears anyone, outside the allowance, and ends the prompt on what is new", async () => {
    const world = await afterItSpoke({ turn: { unaskedPerHour: 1 } });
    await world.notice(500, 3, "joined");
    await world.pass(30 * SECOND);
    await world.group(500, 2, "真的假的");
    expect(await reasons(world)).toEqual(["asked", "newcomer", "reply"]);
    expect(world.model.last.prompt).toMatch(/# 新消息\n→ m\d+ qq:2 "用户2": "真的假的"$/);
  });

  it.each([
    ["a line to someone else", (world) => world.group(500, 2, to(9, "真的假的"))],
    ["the same from whom it answered", (world) => world.group(500, 1, to(9, "你开车不"))],
    ["a quote of someone else", (world) => world.group(500, 1, "我也到了", { quotes: "heard-1" })],
    [
      "an answer to someone else",
      (world) => world.group(500, 8, to(2, "哪天")).then(() => world.group(500, 2, "上个月")),
    ],
    ["more of a chain that it joined", (world) => world.group(500, 2, "多晒太阳")],
    ["a bare sticker", (world) => world.group(500, 1, STICKER)],
    ["a line after 90 s", (world) => world.pass(91 * SECOND).then(() => world.group(500, 2, "真的假的"))],
    [
      "a line after five others",
      async (world) => {
        for (let n = 0; n < 5; n++) await world.group(500, 8, to(9, `第${n}句`));
        await world.group(500, 2, "真的假的");
      },
    ],
  ])("leaves %s alone", async (_, happen) => {
    const world = await afterItSpoke();
    await happen(world);
    await world.pass(2 * MINUTE);
    expect(await reasons(world)).toEqual(["asked"]);
  });

  it("takes three such turns in a row at most, until it is addressed", async () => {
    const world = await afterItSpoke();
    world.model.script = () => say("是啊");
    for (let n = 0; n < 6; n++) await world.group(500, 2, `接话${n}`);
    await world.group(500, 3, "小满呢");
    await world.group(500, 2, "再接一句");
    expect(await reasons(world)).toEqual(["asked", "reply", "reply", "reply", "asked", "reply"]);
  });

  it("counts such a turn against its speaker", async () => {
    const world = await afterItSpoke({ budget: { turnsPerPersonPerHour: 2 } });
    world.model.script = () => say("是啊");
    for (let n = 0; n < 3; n++) await world.group(500, 2, `接话${n}`);
    expect(await reasons(world)).toEqual(["asked", "reply", "reply"]);
    const [, group] = await world.rows("conversations");
    expect(JSON.parse(group.agenda).rallies["qq:2"].points).toBeGreaterThan(1);
  });

  it.each([
    ["nobody writes", async () => {}, true],
    ["someone reacts", (world) => world.notice(500, 2, "reaction", { message: "sent-1", face: "赞" }), false],
    ["it gets talking", (world) => world.group(500, 2, "你也养啊"), false],
  ])("is ignored or not if %s", async (_, happen, isIgnored) => {
    const world = await quietWorld();
    world.model.script = () => say("我也养");
    await world.group(500, 1, "最近在养花");
    await happen(world);
    expect((await world.rows("conversations"))[1].unanswered).toBe(Number(isIgnored));
    expect(world.model.last.prompt).not.toContain("没人接");
  });

  it("looks less while it is ignored, and gets over that", async () => {
    const world = await quietWorld({ turn: { unaskedPerHour: 60 } });
    await world.notice(500, 3, "joined").then(() => world.pass(30 * SECOND));
    await world.store.db.updateTable("conversations").set({ unanswered: 4 }).execute();
    const looksAtEight = async () => {
      const before = world.model.calls.length;
      for (let n = 0; n < 8; n++) await world.group(500, 1, `这是第${n}个问题吗`).then(() => world.live(2 * MINUTE));
      return world.model.calls.length - before;
    };
    expect(await looksAtEight()).toBeLessThan(2);
    await world.skip(5 * HOUR);
    expect(await looksAtEight()).toBe(8);
  });

  it("hears a later question from whom it answered", async () => {
    const world = await afterItSpoke();
    await world.live(4 * MINUTE);
    await world.group(500, 1, "对了你看的啥动画 有没有催眠的");
    expect(await reasons(world)).toEqual(["asked", "partner"]);
  });
});

describe("it looks at", () => {
  it("a question after about a minute, through talk among others", async () => {
    const world = await quietWorld();
    await world.group(500, 1, "西晒的阳台适合种啥？");
    await world.group(500, 9, to(8, "我也到了"));
    await world.pass(44 * SECOND);
    expect(await reasons(world)).toEqual([]);
    await world.pass(22 * SECOND);
    expect(await reasons(world)).toEqual(["question"]);
  });

  it.each([
    ["is answered", (world) => world.group(500, 2, "种三角梅")],
    ["is answered with a mention", (world) => world.group(500, 2, to(1, "种三角梅"))],
    ["is withdrawn", (world, question) => world.recall(question)],
  ])("no question that %s", async (_, happen) => {
    const world = await quietWorld();
    await happen(world, await world.group(500, 1, "有没有人知道阳台种啥"));
    await world.pass(2 * MINUTE);
    expect(await reasons(world)).toEqual([]);
  });

  it.each(["？？？", "你到了吗？", "看 https://example.com/?a=b"])("no question in %s", async (text) => {
    const world = await quietWorld();
    await world.group(500, 1, text);
    await world.pass(2 * MINUTE);
    expect(await reasons(world)).toEqual([]);
  });

  it("the third line of a chain, once, and not at one person's flood", async () => {
    const world = await quietWorld();
    for (let n = 0; n < 3; n++) await world.group(501, 1, "刷屏");
    const calls = [];
    for (const user of [1, 2, 3, 4, 5])
      calls.push(await world.group(500, user, "好耶").then(() => world.model.calls.length));
    expect([calls, await reasons(world)]).toEqual([[0, 0, 1, 1, 1], ["chain"]]);
  });

  it("a newcomer, once however often the notice comes", async () => {
    const world = await quietWorld();
    for (let n = 0; n < 2; n++) await world.notice(500, 3, "joined").then(() => world.pass(25 * SECOND));
    expect(await reasons(world)).toEqual(["newcomer"]);
    expect(world.model.last.prompt).toMatch(/→ m2 qq:3 "用户3": \[加入了群聊\]$/);
  });

  it.each(["想学养花", "新番更新了"])("its interests, as in %s, but not at each line on them", async (text) => {
    const world = await quietWorld({ persona: { interests: ["新番"] } });
    await world.group(500, 1, text);
    await world.group(500, 2, `我也${text}`);
    expect(await reasons(world)).toEqual(["interest"]);
  });

  it("a lone line after a long quiet, later, but not at a chat's first", async () => {
    const world = await quietWorld();
    await world.group(501, 1, "下班了");
    await world.live(HOUR);
    await world.group(500, 1, "下班了");
    await world.pass(29 * SECOND);
    expect(await reasons(world)).toEqual([]);
    await world.pass(22 * SECOND);
    expect(await reasons(world)).toEqual(["lone"]);
  });
});

describe("its bounds", () => {
  async function chatter(world, count, gapMs = 0) {
    for (let n = 0; n < count; n++) {
      await world.group(500, 100 + (n % 5), `闲聊${n}`);
      if (gapMs) await world.skip(gapMs);
    }
  }

  it.each([{ qq: { chattiness: 0 } }, { qq: { groups: { chattiness: { 500: 0 } } } }, { turn: { unaskedPerHour: 0 } }])(
    "are never with %j",
    async (settings) => {
      const world = await afterItSpoke(settings);
      await world.notice(500, 3, "joined");
      for (const user of [2, 3, 4]) await world.group(500, user, "有人养花吗");
      await world.pass(2 * MINUTE);
      expect(await reasons(world)).toEqual(["asked"]);
    },
  );

  it("scale with chattiness", async () => {
    const looks = [];
    for (const chattiness of [0.03, 0.125, 0.5, 1]) {
      const world = await quietWorld({ qq: { chattiness }, turn: { unaskedPerHour: 600 } });
      await chatter(world, 100);
      looks.push(world.model.calls.length);
    }
    expect(looks).toEqual(looks.toSorted((a, b) => a - b));
    expect([new Set(looks).size, looks[0] > 0, looks[3]]).toEqual([4, true, 101]);
  });

  it("refill gradually", async () => {
    const world = await startWorld({ qq: { chattiness: 1 }, turn: { unaskedPerHour: 3 } });
    world.model.script = listen;
    const calls = [];
    for (const gap of [19 * MINUTE, MINUTE, 5 * HOUR, SECOND]) {
      await chatter(world, 10);
      calls.push(world.model.calls.length);
      await world.live(gap);
    }
    expect(calls).toEqual([3, 3, 4, 7]);
  });

  it("hold it back once it has written more than its share", async () => {
    const world = await quietWorld();
    world.model.script = () => say("嗯");
    for (const user of [1, 2, 3]) await world.group(500, user, "小满在吗");
    await world.pass(4 * MINUTE);
    await world.group(500, 4, "最近在养花");
    expect(world.model.calls).toHaveLength(3);
    await world.live(28 * MINUTE);
    await world.group(500, 4, "还在养花");
    expect(world.model.calls).toHaveLength(4);
  });

  it.each([2, 10, 20])("keep a group that writes every %i s within 20 calls for 100 lines", async (seconds) => {
    const world = await quietWorld({ turn: { unaskedPerHour: 60 } });
    world.model.script = () => say("哈哈");
    for (let n = 0; n < 100; n++) {
      const text = ["今天好热", "有人养花吗", "哈哈哈", "我也是"][n % 4];
      await world.group(500, n % 16 === 3 ? 200 + n : 100 + (n % 7), `${text}${n}`, { mention: n % 16 === 3 });
      await world.skip(seconds * SECOND);
    }
    expect(world.model.calls.length).toBeLessThanOrEqual(20);
    expect(await reasons(world)).toContain("reply");
  });

  it("hold while it is muted, and for what was caught up on", async () => {
    const world = await startWorld({ qq: { chattiness: 1 } });
    await world.group(500, 1, "补上的", { fromHistory: true });
    await world.engine.run((tx) => setMuted(tx, true));
    await chatter(world, 3);
    await world.command((tx) => setMuted(tx, false));
    expect(world.model.calls).toEqual([]);
  });

  it.each([{ replyPlan: { action: "wait", replyAt: "+1h" } }, "不是 JSON", say("九点")])(
    "pay once when a turn that ends in %j has seen what a look was planned for",
    async (answer) => {
      const world = await quietWorld();
      world.model.script = () => answer;
      await world.group(500, 1, "有人知道明天几点集合吗");
      await world.group(500, 2, "小满知道不");
      await world.notice(500, 3, "joined");
      await world.pass(2 * MINUTE);
      expect((await reasons(world)).filter((why) => why !== "newcomer")).toEqual(["asked"]);
      expect(world.model.calls.length).toBe(answer.say ? 2 : 1);
    },
  );

  it("let no steady talk put a look off", async () => {
    const world = await startWorld({ qq: { chattiness: 1 }, turn: { settleMs: 1500 } });
    world.model.script = listen;
    await chatter(world, 6, SECOND);
    expect(world.model.calls).toHaveLength(3);
  });

  it("leave a timer alone when a look ends in a wait", async () => {
    const world = await quietWorld();
    world.model.next({ ...listen(), nextCheckAt: "+1d" }, { replyPlan: { action: "wait", replyAt: "+2m" } });
    await world.group(500, 1, "小满明天问我");
    await world.notice(500, 3, "joined");
    await world.live(HOUR);
    expect(await reasons(world)).toEqual(["asked", "newcomer"]);
  });
});

it.each([
  [defaultCharacter.instructions, ["园艺", "植物", "菜市场", "市场", "老动画", "动画", "泡面"]],
  ["一个爱养花的大学生，说话简短。", ["养花"]],
  ["喜欢原神和摄影，不喜欢香菜。是个可爱的女孩子", ["原神", "摄影"]],
  ["你是一个痴迷围棋的老头，平时爱钓鱼", ["围棋", "钓鱼"]],
  ["对天文很感兴趣，对足球不感兴趣", ["天文"]],
  ["She loves astronomy and old films. She never studies maths.", ["astronomy", "films"]],
])("finds interests in %s", (text, interests) => {
  expect(interestsIn(text)).toEqual(interests);
});

it("shows joins, departures, pokes, withdrawals and reactions to its own lines, and counts none as a message", async () => {
  const world = await afterItSpoke({ qq: { chattiness: 0 }, blocked: ["qq:6"] });
  await world.notice(500, 3, "joined");
  await world.recall(await world.group(500, 3, "发错群了"));
  await world.notice(500, 3, "poke", { target: { id: "qq:8" } });
  await world.notice(500, 2, "reaction", { message: "sent-1", face: "赞" });
  await world.notice(500, 2, "reaction", { message: "heard-1", face: "赞" });
  await world.notice(500, 6, "joined");
  await world.pass(SECOND);
  await world.notice(500, 3, "left", { speaker: { id: "qq:3" } });
  await world.group(500, 1, "小满");
  expect(world.model.last.prompt).toContain(`
m4 qq:3 "用户3": [加入了群聊]
m6 qq:3: [撤回了一条消息]
m7 qq:3: [戳了戳] @qq:8
m8 qq:2 "用户2": (引用 m3 你: "多晒太阳") [贴了表情 "赞"]
m9 qq:3: [离开了群聊]

`);
  expect(await world.dump()).not.toContain("发错群");
  expect((await world.status()).messages.accepted).toBe(4);
});
