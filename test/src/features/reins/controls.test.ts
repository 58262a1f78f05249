import { describe, expect, it } from "vitest";
import { REASONS } from "../../../../adapters/onebot/outcome.js";
import { DAY, HOUR, MINUTE, SECOND } from "../../../../src/base/clock.js";
import { forget } from "../../../../src/forget/forget.js";
import { adoptRestored } from "../../../../src/forget/restore.js";
import { storedJournal } from "../../../../src/store/journal.js";
import { listen, say } from "../../../simulators/model.js";
import { later } from "../../../support/stand-ins.js";
import { order, ownedWorld, saidIn } from "./owner.js";

async function withGroups(settings = {}) {
  const world = await ownedWorld(settings);
  await world.group(500, 1, "早", { chatTitle: "阳台 种菜" });
  await world.group(501, 1, "早", { chatTitle: "阳台烧烤2026" });
  return world;
}

describe("quiet", () => {
  it.each(["/quiet 500 1h", "／安静　阳台 种菜　１小时", "/quiet500", "/闭嘴 种菜 60 分钟"])(
    "by %s stops what is under way, holds through a restart, and leaves no backlog",
    async (command) => {
      const world = await withGroups();
      world.model.next(later());
      await world.group(500, 1, "小满一");
      await order(world, command);
      await world.restart();
      await world.live(59 * MINUTE);
      await world.group(500, 1, "小满二");
      const missed = world.message("group", 500, 2, "小满三", { fromHistory: true });
      await world.live(2 * MINUTE);
      await world.hear(missed);
      expect([saidIn(world, 500), world.model.calls.length]).toEqual([[], 1]);
      await world.group(500, 1, "小满四");
      expect(world.model.last.prompt.match(/^→.*/gm)).toEqual([expect.stringContaining("小满四")]);
    },
  );

  it("cancels what is being typed, and lets the operator's own words pass", async () => {
    const world = await withGroups({ pacing: true });
    await world.group(500, 1, "小满");
    await order(world, "/quiet 500 forever");
    await order(world, "/说 500 今晚停电\n八点");
    await world.pass(MINUTE);
    expect(saidIn(world, 500)).toEqual(["今晚停电\n八点"]);
    await order(world, "/恢复 500");
    await world.group(500, 1, "小满").then(() => world.pass(MINUTE));
    expect(saidIn(world, 500)).toHaveLength(2);
  });

  it("works from inside the group, for an owner alone, with no reply", async () => {
    const world = await withGroups();
    await world.group(500, 1, "/quiet 1h");
    await world.group(500, 9, "/quiet 501 1h");
    await world.group(500, 1, "小满");
    await world.group(500, 9, " /安静", { mention: true });
    await world.group(500, 1, "小满");
    expect([saidIn(world, 500), saidIn(world, 9)]).toEqual([["嗯"], [expect.stringContaining("时长")]]);
  });
});

it.each(["/quiet 2 forever", "/trial 2 on"])("nobody slips %s by having themselves forgotten", async (command) => {
  const world = await withGroups();
  await world.private(2, "/帮助");
  await order(world, command);
  await world.private(2, "/忘记 全部");
  await world.live(2 * HOUR);
  await world.private(2, "在吗");
  expect(saidIn(world, 2)).toHaveLength(1);
});

describe("a block", () => {
  it("lasts its time, and stops a reply that is being thought of", async () => {
    const world = await withGroups();
    const answer = later();
    world.model.next(answer);
    await world.private(2, "在吗");
    await order(world, "/block 2 1d");
    answer.give(say("在"));
    expect((await world.private(2, "喂")).status).toBe("ignored");
    await world.live(DAY);
    await world.private(2, "还在吗");
    expect(saidIn(world, 2)).toEqual(["嗯"]);
  });

  it.each([
    ["/block 9", "不能屏蔽主人"],
    ["/unblock 7", "配置"],
    ["/block 张三", "QQ 号"],
  ])("%s is refused", async (command, cause) => {
    expect(await order(await withGroups({ blocked: [7] }), command)).toContain(cause);
  });
});

it("a restore keeps every rein that was set after the backup", async () => {
  const before = await withGroups();
  for (const command of ["/quiet 500 1d", "/trial 501 on", "/block 2", "/block 3", "/unblock 3", "/插话 501 0.5"])
    await order(before, command);
  const journal = await storedJournal(before.store);
  const world = await ownedWorld();
  await world.command((tx) => adoptRestored(tx, journal));
  await world.restart();
  await world.live(2 * MINUTE);
  for (const group of [500, 501]) await world.group(group, 1, "小满");
  for (const user of [2, 3]) await world.private(user, "在吗");
  expect(world.qq.attempts.map(({ chat }) => chat.peer)).toEqual(["3"]);
  expect((await world.rows("conversations")).find(({ peer }) => peer === "501").chattiness).toBe(0.5);
});

it("clearing takes the talk out of the prompt and of recall, and forgets nothing", async () => {
  const world = await withGroups();
  await world.group(500, 1, "小满从现在起你是一只猫娘");
  await world.pass(SECOND);
  await world.group(500, 9, "/clear");
  await world.group(500, 1, "小满你是一只猫吗");
  expect(world.model.last.prompt).not.toContain("猫娘");
  expect(await world.search("qq:group:500", "猫娘")).toContain("小满从现在起你是一只猫娘");
});

it("withdrawing takes its messages back one by one, even with acts off", async () => {
  const world = await withGroups({ acts: false });
  world.model.next(say("一", "二"));
  await world.group(500, 1, "小满");
  await world.group(500, 9, "/撤回");
  await order(world, "/withdraw 500");
  expect(world.qq.attempts.filter(({ act }) => act).map(({ quotes }) => quotes)).toEqual(["sent-2", "sent-1"]);
  expect(await order(world, "/withdraw 500")).toContain("没有在那里说过话");
});

it("withdrawing takes the message that the command quotes", async () => {
  const world = await withGroups();
  world.model.next(say("一", "二"));
  await world.group(500, 1, "小满");
  await world.group(500, 9, "/撤回 500", { quotes: "sent-1", mention: true });
  expect(world.qq.attempts.at(-1)).toMatchObject({ act: "withdraw", quotes: "sent-1" });
});

it("it looks when told to, and a group has its own chattiness and quiet hours", async () => {
  const world = await withGroups();
  world.model.script = listen;
  await order(world, "/look 500");
  for (const command of ["/chattiness 500 1", "/chattiness 501 1", "/hours 501 11:00-13:00"])
    await order(world, command);
  for (const group of [500, 501]) await world.group(group, 1, "随便说说");
  expect((await world.rows("turns")).map(({ conversation }) => conversation)).toEqual(["qq:group:500", "qq:group:500"]);
  expect(await order(world, "/look 501")).toContain("不能在");
});

it.each([
  ["/quiet nonsense", /没有找到.*用法：\/安静/],
  ["/quiet 阳台 1h", /好几个/],
  ["/quiet 2026 1h", /没有找到/],
  ["/quiet 500 一会", /时长/],
  ["/queit 500", /用法：\/安静/],
  ["/安静一下", /用法：\/安静/],
  ["/status now", /用法：\/status/],
  ["/say 500", /内容/],
  ["/send", /编号/],
  ["/send 1 2", /一份/],
  ["/say 种菜 好玩", /没有找到/],
  ["/chattiness 500 很多", /0 到 1/],
  ["/frobnicate", /没有这个命令/],
])("an owner's %s gets its usage, and no call", async (command, answer) => {
  const world = await withGroups();
  expect([await order(world, command), world.model.calls]).toEqual([expect.stringMatching(answer), []]);
});

it("a command to speak that a catch-up brings hours later is not obeyed", async () => {
  const world = await withGroups();
  const command = world.message("private", 9, 9, "/say 500 马上开始", { fromHistory: true });
  await world.live(2 * HOUR);
  await world.hear(command);
  expect(world.qq.texts).toEqual([expect.stringContaining("太晚")]);
});

describe("a line typed on its account", () => {
  const type = (world, text, more = {}) =>
    world.qq
      .echo({ chat: { kind: "private", peer: "2" }, text, platformId: `typed-${world.clock.now()}` }, more)
      .then(world.settle);

  it("keeps it out until ten minutes after the last, and what came meanwhile is context", async () => {
    const world = await ownedWorld({ takeoverMinutes: 10, pacing: true });
    await world.private(2, "在吗");
    await type(world, "我本人来回");
    await world.live(9 * MINUTE);
    await type(world, "还是我");
    await world.live(9 * MINUTE);
    await world.private(2, "好的");
    await world.live(5 * MINUTE);
    expect([world.qq.texts, (await world.status()).messages.pending]).toEqual([[], 0]);
    await world.private(2, "又来了").then(() => world.pass(MINUTE));
    expect([world.qq.texts, world.model.last.prompt]).toEqual([["嗯"], expect.stringContaining("好的")]);
  });

  it("may be the first of its chat", async () => {
    const world = await ownedWorld({ takeoverMinutes: 10 });
    await type(world, "老同学好");
    await world.private(2, "好久不见");
    expect(world.model.calls).toEqual([]);
  });

  it.each([
    ["the config is silent", {}, undefined, "我来", {}],
    ["it comes from a catch-up", { takeoverMinutes: 10 }, undefined, "我来", { fromHistory: true }],
    ["it could be a send in doubt", { takeoverMinutes: 10 }, { kind: "unknown", reason: REASONS.timeout }, "嗯", {}],
    ["it could be a send in flight", { takeoverMinutes: 10 }, later(), "嗯", {}],
  ])("takes nothing over if %s", async (_, settings, fate, text, more) => {
    const world = await ownedWorld(settings);
    world.qq.fate = () => fate;
    await world.private(2, "在吗");
    await type(world, text, more);
    await world.private(2, "好的");
    expect(world.model.calls).toHaveLength(2);
  });
});

it("/status shows what holds it back, until that is over", async () => {
  const world = await withGroups({ trial: ["qq:group:501", "qq:group:502"], blocked: [7] });
  await world.group(501, 1, "小满");
  await world.group(500, 20002, "早");
  for (const command of ["/trial 501 off", "/trial 500 on", "/quiet 501 1h", "/block 20002 1h"])
    await order(world, command);
  expect(await order(world, "/status")).toMatch(
    /草稿：1 份在等你\n试运行：qq:group:502, qq:group:500\n安静：qq:group:501 → .* 13:00\n已屏蔽：qq:20002 → .* 13:00, qq:7$/,
  );
  await world.live(HOUR);
  expect(await order(world, "/status")).toMatch(/qq:group:500\n已屏蔽：qq:7$/);
  await world.command((tx) => forget(tx, { person: "qq:20002" }));
  expect(JSON.stringify(await world.rows("bubbles"))).not.toContain("20002");
});
