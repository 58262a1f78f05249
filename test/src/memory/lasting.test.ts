import { describe, expect, it } from "vitest";
import { DAY, SECOND } from "../../../src/base/clock.js";
import { forget } from "../../../src/forget/forget.js";
import { addRecord } from "../../../src/memory/changes.js";
import { periodIn } from "../../../src/memory/periods.js";
import { listen } from "../../simulators/model.js";
import { onEachDatabase } from "../../support/databases.js";
import { endpoint } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

const GROUP = "qq:group:500";
const ALLERGY = { text: "阿禾对虾过敏", about: ["qq:1"], importance: 3, keywords: ["海鲜", "忌口"] };

/** 阿禾 (qq:1) has spoken, and another member has told of her. */
async function club(...entries) {
  const world = await startWorld({ qq: { chattiness: 0 }, turn: { historyMessages: 2 }, memory: { dailyAt: null } });
  world.model.script = listen;
  await world.group(500, 1, "到", { name: "阿禾" });
  await world.pass(SECOND);
  await world.learn(world.group(500, 2, "说件事"), ...entries.map((it) => ({ sourceIds: ["m2"], ...it })));
  return world;
}

async function ask(world, user, words) {
  await world.group(500, user, words, { mention: true });
  const [cached, rest] = world.model.last.prompt.split("# 之前的聊天");
  return { cached, rest };
}

function crowd(world, count, conversation = GROUP) {
  return world.engine.run(async (tx) => {
    for (let n = 0; n < count; n++) {
      const subject = `qq:${1000 + (n % 50)}`;
      await addRecord(tx, { conversation, document: "memory", subject, importance: 3, text: `第${n}条长久的事情` }, []);
    }
  });
}

describe("what lasts", () => {
  it("stands before the history for everyone, the same at each turn, whatever trivia come", async () => {
    const trivia = Array.from({ length: 30 }, (_, n) => ({ text: `丢了第${n}副耳机`, about: ["qq:1"], importance: 1 }));
    const world = await club(ALLERGY, ...trivia);
    const [hers, anothers] = [await ask(world, 1, "早"), await ask(world, 3, "聚餐去哪")];
    expect([hers.cached === anothers.cached, hers.cached]).toEqual([
      true,
      expect.stringContaining('qq:1: [qq:2 说的]"阿禾对虾过敏"\n'),
    ]);
    expect([hers, anothers].map(({ cached, rest }) => (cached + rest).match(/耳机/g)?.length ?? 0)).toEqual([2, 0]);
    await world.skip(8 * DAY);
    expect((await ask(world, 1, "早")).rest).not.toContain("耳机");
    expect(await world.search(GROUP, "耳机")).toHaveLength(10);
  });

  it("is the same whatever else a turn has to bear in mind", async () => {
    const world = await club();
    world.model.endpoints = [endpoint("small", { maxInputTokens: 8000 })];
    await crowd(world, 300);
    world.model.next({ ...listen(), nextCheckAt: "+1d", note: "问问考得怎样".repeat(20) });
    expect((await ask(world, 1, "早")).cached).toBe((await ask(world, 1, "午")).cached);
  });

  it("is shared among people when it does not all fit", async () => {
    const talker = Array.from({ length: 99 }, (_, n) => ({ text: `第${n}件${"事".repeat(40)}`, importance: 3 }));
    const world = await club(ALLERGY, ...talker);
    const { cached } = await ask(world, 3, "早");
    expect([cached.includes("过敏"), cached.includes("第0件")]).toEqual([true, false]);
  });

  onEachDatabase(() => {
    it("in a crowd is found by who speaks, is mentioned or is named, and by keywords", async () => {
      const trivia = Array.from({ length: 70 }, (_, n) => ({ text: `小事${n}`, about: ["qq:1"], importance: 1 }));
      const world = await club(ALLERGY, { document: "alias", text: "禾姐", about: ["qq:1"] }, ...trivia);
      await crowd(world, 410);
      const shows = async (user, words) =>
        Object.values(await ask(world, user, words))
          .join()
          .includes("过敏");
      expect([
        await shows(3, "今晚吃啥"),
        await shows(1, "今晚吃啥"),
        await shows(3, [{ kind: "mention", speaker: "qq:1" }]),
        await shows(3, "阿禾能去吗"),
        await shows(3, "给禾姐带点啥"),
        await shows(3, "谁不吃海鲜"),
      ]).toEqual([false, true, true, true, true, true]);
    });
  });

  it("reaches no wider for being about someone, and no longer leads to them once they are forgotten", async () => {
    const world = await club(ALLERGY, { document: "alias", text: "禾姐", about: ["qq:1"] });
    await world.private(1, "我能吃海鲜吗");
    expect(world.model.last.prompt).not.toContain("过敏");
    await world.command((tx) => forget(tx, { person: "qq:1" }));
    expect(await world.rows("records")).toMatchObject([{ text: ALLERGY.text, about: "[]" }]);
  });
});

describe("consolidation", () => {
  it("is told the accounts of those who are only named, and keeps no stranger's", async () => {
    const world = await club();
    await world.learn(world.group(500, 2, "阿禾搬家了"), {
      text: "阿禾搬家了",
      about: "qq:1，qq:77",
      importance: "9",
      keywords: "住址、新家",
    });
    expect(world.model.consolidations.at(-1).prompt).toContain('# 提到的人\nqq:1("阿禾")');
    expect(await world.rows("records")).toMatchObject([
      { about: '["qq:1"]', importance: 3, keywords: '["住址","新家"]' },
    ]);
  });

  it.each([1, "阿禾", 'qq:1("阿禾")'])("knows a member who is written as %j", async (written) => {
    const world = await club({ ...ALLERGY, about: [written] });
    expect(await world.rows("records")).toMatchObject([{ about: '["qq:1"]' }]);
  });

  it("keeps a group's episode there, and forgets it with any line of its day", async () => {
    const world = await club({ document: "episode", subject: "qq:2", text: "阿禾说要搬家" });
    await world.private(2, "上次聊了啥");
    expect(world.model.last.prompt).not.toContain("搬家");
    await world.command((tx) => forget(tx, { message: 1 }));
    expect(await world.rows("records")).toEqual([]);
  });

  it("labels older records on later pages, at no extra call, with no word of that page", async () => {
    const world = await club({ text: ALLERGY.text });
    await world.group(500, 2, "我的密码是西瓜");
    world.model.remember = () => ({ labels: [{ id: "r1", ...ALLERGY, keywords: ["海鲜", "西瓜"] }] });
    await world.consolidate();
    await world.learn(world.group(500, 2, "再说一句"));
    expect(world.model.consolidations.map(({ prompt }) => prompt.includes("r1 还没有标签"))).toEqual([
      false,
      true,
      false,
    ]);
    expect(await world.rows("records")).toMatchObject([{ importance: 3, about: '["qq:1"]', keywords: '["海鲜"]' }]);
    expect(await world.search(GROUP, "海鲜")).toEqual([ALLERGY.text]);
  });

  it("writes episodes that are found by their time", async () => {
    const world = await club();
    for (const text of ["商量了露营", "吐槽了食堂", "看了流星", "修了自行车"]) {
      await world.learn(world.group(500, 2, "嗯"), { document: "episode", text });
      await world.skip(7 * DAY);
    }
    expect(await world.search(GROUP, "上上周我们聊啥来着")).toEqual(["看了流星"]);
    expect((await ask(world, 2, "上个月聊过啥")).cached).toMatch(/修了自行车.*看了流星/s);
  });
});

it.each([
  ["昨晚那事", "03-03", "03-03"],
  ["上个礼拜", "02-23", "03-01"],
  ["What did we talk about LAST WEEK?", "02-23", "03-01"],
  ["这周", "03-02", "03-04"],
  ["上个月", "01-29", "02-28"],
])("on a Wednesday, %s is from %s to %s", (text, ...days) => {
  const { from, to } = periodIn(text, Date.parse("2026-03-04T00:30:10+08:00"), "Asia/Shanghai");
  expect([from, to + 1]).toEqual([
    Date.parse(`2026-${days[0]}T00:00+08:00`),
    Date.parse(`2026-${days[1]}T24:00+08:00`),
  ]);
});

it.each(["晚上回家", "以前天天跑步", "马上周五了"])("%s looks back to no time", (text) => {
  expect(periodIn(text, 0, "UTC")).toBeNull();
});
