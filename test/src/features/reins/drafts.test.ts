import { describe, expect, it } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../../../src/base/clock.js";
import { forget } from "../../../../src/forget/forget.js";
import { adoptRestored } from "../../../../src/forget/restore.js";
import { waitingDrafts } from "../../../../src/outbox/drafts.js";
import { say } from "../../../simulators/model.js";
import { onEachDatabase } from "../../../support/databases.js";
import { later } from "../../../support/stand-ins.js";
import { settingsWith } from "../../../support/world.js";
import { order, ownedWorld, saidIn } from "./owner.js";

const TRIAL = { trial: ["qq:group:500"] };
const wordFilter = { find: (texts) => (texts.join("").includes("六合彩") ? "六合彩" : null), withholdsIncoming: false };
const drafts = async (world) => (await world.engine.run(waitingDrafts)).map(({ id, text }) => [id, text]);

async function drafted(settings = TRIAL, ...words) {
  const world = await ownedWorld(settings);
  await world.engine.updateSettings({ ...world.settings, wordFilter });
  world.model.next(say(...(words.length > 0 ? words : ["周六见", "带上球拍"])));
  await world.group(500, 1, "小满周六去吗", { chatTitle: "羽毛球" });
  return world;
}

describe("on trial", () => {
  it("nothing reaches the platform, while an opt-out is obeyed and owners are answered", async () => {
    const world = await ownedWorld({ trial: true, pacing: true });
    world.model.next({ say: ["在"], acts: [{ poke: "qq:1" }] });
    await world.private(1, "在吗");
    await world.private(1, "/别找我");
    await world.pass(MINUTE);
    expect([world.qq.attempts, world.qq.typing, await drafts(world)]).toEqual([[], [], [[1, "[poke]\n在"]]]);
    expect((await world.rows("conversations")).at(-1).optedOut).toBe(1);
    expect(await order(world, "/草稿")).toMatch(/^#1（私聊）\n/);
  });

  it("a draft is not taken for something said, nor opens a follow-up", async () => {
    const world = await drafted();
    await world.group(500, 1, "人呢");
    await world.group(500, 2, "小满");
    expect(world.model.calls).toHaveLength(2);
    expect(world.model.last.prompt).not.toContain("带上球拍");
  });

  onEachDatabase(() => {
    it("a draft goes out once at most, however late, and then is history", async () => {
      const world = await drafted();
      await world.live(HOUR);
      expect([await order(world, "/send 1"), await order(world, "/发送 ＃１")]).toEqual([
        "正在发往 羽毛球(500)。",
        expect.stringContaining("没有等着的草稿 1"),
      ]);
      await world.group(500, 2, "小满");
      expect(saidIn(world, 500)).toEqual(["周六见", "带上球拍"]);
      expect(world.model.last.prompt).toContain('你: "带上球拍"');
    });
  });

  it.each([
    ["/send 1 周日见", ["周日见"]],
    ["/drop 1", []],
  ])("%s ends its wait", async (command, said) => {
    const world = await drafted();
    await order(world, command);
    expect([saidIn(world, 500), await drafts(world)]).toEqual([said, []]);
  });

  it.each([
    ["with age", (world) => world.live(12 * HOUR)],
    ["at a restore", (world) => world.command((tx) => adoptRestored(tx, [])).then(() => world.restart())],
  ])("a draft lapses %s", async (_, happen) => {
    const world = await drafted();
    await happen(world);
    expect([await order(world, "/send 1"), saidIn(world, 500)]).toEqual([expect.stringContaining("没有等着"), []]);
  });

  it("owners get a digest, and what it quotes is forgotten with the draft", async () => {
    const world = await drafted();
    for (let n = 0; n < 20; n++) await world.group(500, 2, `小满${n}`).then(() => world.live(MINUTE));
    await world.live(HOUR);
    expect(saidIn(world, 9)).toEqual([
      expect.stringContaining("#1 羽毛球(500): 周六见 / 带上球拍"),
      expect.stringContaining("18 份"),
    ]);
    await world.command((tx) => forget(tx, { message: 1 }));
    expect(await world.dump()).not.toContain("带上球拍");
  });

  it("what was sent from a draft is forgotten with what it answered", async () => {
    const world = await drafted();
    await order(world, "/send 1 周日带上球拍");
    await world.command((tx) => forget(tx, { person: "qq:1" }));
    expect(await world.dump()).not.toContain("带上球拍");
  });

  it("its end answers no backlog, not even that of a call in flight", async () => {
    const world = await drafted();
    const answer = later();
    world.model.next(answer);
    await world.group(500, 2, "小满");
    await order(world, "/试运行 羽毛球 关");
    answer.give(say("迟到的"));
    await world.pass(MINUTE);
    await world.group(500, 3, "小满");
    expect(saidIn(world, 500)).toEqual(["嗯"]);
  });

  it("its end leaves what had waited as context", async () => {
    const world = await drafted();
    world.model.next({ replyPlan: { action: "wait", replyAt: "+1h" } });
    await world.group(500, 2, "小满旧的");
    await order(world, "/trial 500 off");
    await world.group(500, 3, "小满新的");
    expect(world.model.last.prompt.match(/^→.*/gm)).toEqual([expect.stringContaining("新的")]);
  });

  it("everywhere still tells an owner who has never written", async () => {
    const world = await drafted({ trial: true });
    await world.live(3 * MINUTE);
    expect(saidIn(world, 9)).toHaveLength(1);
  });

  it("a rewording goes with any part of its draft", async () => {
    const world = await ownedWorld(TRIAL);
    await world.group(500, 2, "我住在幸福小区三栋");
    world.model.next(say("这个我知道", "他住在幸福小区三栋"));
    await world.group(500, 1, "小满他住哪");
    await order(world, "/send 1 他住在幸福小区三栋哦");
    await world.command((tx) => forget(tx, { person: "qq:2" }));
    expect(await world.dump()).not.toContain("幸福小区");
  });

  it("that begins while a reply is being typed holds it", async () => {
    const world = await drafted({ pacing: true });
    await order(world, "/trial 500 on");
    await world.pass(MINUTE);
    expect([saidIn(world, 500), await drafts(world)]).toEqual([[], [[1, "周六见\n带上球拍"]]]);
  });

  it("begins again when the config names the chat anew", async () => {
    const world = await drafted();
    await order(world, "/trial 500 off");
    for (const changes of [{}, TRIAL]) await world.engine.updateSettings(settingsWith(changes));
    await world.group(500, 2, "小满");
    expect(saidIn(world, 500)).toEqual([]);
  });

  it("can be where new groups start", async () => {
    const world = await drafted({});
    await world.restart({ trialNewGroups: true });
    for (const group of [500, 501]) await world.group(group, 2, "小满");
    expect([saidIn(world, 500).length, saidIn(world, 501)]).toEqual([3, []]);
  });
});

describe("the filter", () => {
  it("holds a reply whole, and tells owners by id alone", async () => {
    const world = await drafted({}, "来", "玩六合", "彩吧");
    await order(world, "/drafts");
    await world.live(HOUR);
    expect([saidIn(world, 500), await drafts(world)]).toEqual([[], [[1, "来\n玩六合\n彩吧"]]]);
    expect(saidIn(world, 9)[0]).toContain("草稿 1");
    expect(saidIn(world, 9).join()).not.toContain("六合");
  });

  it("holds the operator's words too, until they are edited or confirmed", async () => {
    const world = await drafted({}, "六合彩");
    for (const command of ["/send 1", "/send 1 还是六合彩"])
      expect(await order(world, command)).toContain("含有过滤词");
    const [, id] = /草稿 (\d+)/.exec(await order(world, "/say 500 别买六合彩"));
    await world.pass(SECOND);
    expect(saidIn(world, 500)).toEqual([]);
    await order(world, "/send 1 不聊这个");
    await order(world, `/force ${id}`);
    expect(saidIn(world, 500)).toEqual(["不聊这个", "别买六合彩"]);
  });
});
