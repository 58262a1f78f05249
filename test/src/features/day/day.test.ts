import { describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../../src/base/clock.js";
import { editDay, planAgain, readDays } from "../../../../src/features/day/index.js";
import { say } from "../../../simulators/model.js";
import { onEachDatabase } from "../../../support/databases.js";
import { endpoint, failing, later } from "../../../support/stand-ins.js";
import { settingsWith, startWorld } from "../../../support/world.js";

// A world begins at noon in Shanghai, on Monday 2026-03-02.
const ON = { life: { day: true }, memory: { dailyAt: null } };
const planOf = (mark) => ({
  day: [
    { from: "09:00", text: `浇花${mark}` },
    { from: "11:30", text: `做饭${mark}` },
    { from: "19:00", text: `看书${mark}` },
  ],
});

/** `answers` are those of the first calls. The nth call after them is answered with `planOf(n)`. */
async function startDay(settings = {}, ...answers) {
  const world = await startWorld({ ...ON, ...settings });
  const plans = () => world.model.consolidations.filter(({ purpose }) => purpose === "day");
  world.model.remember = ({ purpose }) => (purpose === "day" ? (answers.shift() ?? planOf(plans().length)) : undefined);
  const today = async () => (await readDays(world.store, { settings: world.settings, now: world.clock.now() })).today;
  const shown = async (user = 1) => {
    await world.private(user, "在干嘛");
    return world.model.last.prompt;
  };
  return { world, plans, today, shown };
}

onEachDatabase(() => {
  it("is planned once, and shown in every chat with what is past, present and to come", async () => {
    const { world, plans, shown } = await startDay();
    world.model.next({ ...say("早"), ...planOf("偷改") });
    await world.private(1, "早");
    await world.restart();
    const rows = '今天早些时候：09:00 "浇花1"\n你现在正在做：11:30 "做饭1"\n你今天的打算，还没发生：19:00 "看书1"';
    expect(await shown(2)).toContain(rows);
    await world.group(500, 3, "在干嘛", { mention: true });
    expect(world.model.last.prompt).toContain(rows);

    await world.live(11 * HOUR);
    expect(await shown()).toContain('今天早些时候：09:00 "浇花1" 11:30 "做饭1" 19:00 "看书1"');
    expect(plans()).toHaveLength(1);
    await world.live(2 * HOUR);
    expect(plans()).toHaveLength(2);
    expect(await shown()).toContain(
      '昨天：09:00 "浇花1" 11:30 "做饭1" 19:00 "看书1"\n你今天的打算，还没发生：09:00 "浇花2"',
    );
    expect((await world.rows("calls")).filter(({ purpose }) => purpose === "day")).toHaveLength(2);
  });
});

describe("the call", () => {
  it("sees the character, the date and its last three plans, and nothing from a chat", async () => {
    const { world, plans } = await startDay();
    world.model.script = () => ({ ...say("秘密回答"), diary: "秘密日记" });
    for (let day = 0; day < 4; day++) {
      await world.private(1, "秘密的话", { name: "秘密名字" });
      await world.live(DAY);
    }
    const [system, user] = plans()[4].messages.map(({ content }) => content);
    expect(system).toContain("爱养花。");
    expect(system).not.toContain("秘密");
    expect(user.split("\n").filter((row) => /^[^#]/.test(row))).toEqual([
      '2026-03-03 周二: 09:00 "浇花2" 11:30 "做饭2" 19:00 "看书2"',
      '2026-03-04 周三: 09:00 "浇花3" 11:30 "做饭3" 19:00 "看书3"',
      '2026-03-05 周四: 09:00 "浇花4" 11:30 "做饭4" 19:00 "看书4"',
      "2026-03-06 周五",
    ]);
  });

  it("is in the persona's language and zone", async () => {
    const { world, plans, shown } = await startDay({ persona: { language: "en", timezone: "America/New_York" } });
    await world.private(1, "hi");
    expect(plans()[0].prompt).toMatch(/^You are .*2026-03-01 Sun\w*$/s);
    await world.live(2 * HOUR);
    expect(await shown()).toMatch(
      /Your yesterday: 09:00 "浇花1".*\nYou plan for today, and have not yet done: 09:00 "浇花2"/,
    );
  });

  it("is not made while nobody talks to it, nor for days that were missed", async () => {
    const { world, plans } = await startDay({ life: { day: true, bedtime: "23:30" }, qq: { chattiness: 0 } });
    await world.group(500, 2, "别人的闲聊");
    await world.live(2 * DAY);
    expect(plans()).toHaveLength(0);
    await world.private(1, "早");
    await world.live(5 * DAY);
    expect(plans()).toHaveLength(2);

    await world.crash();
    world.clock.jump(3 * DAY);
    await world.start();
    await world.private(1, "早");
    expect(plans().map(({ prompt }) => prompt.slice(-13, -3))).toEqual(["2026-03-04", "2026-03-05", "2026-03-12"]);
  });

  it("follows the key as it is turned on and off", async () => {
    const { world, plans, shown } = await startDay({ life: {} });
    await world.private(1, "早");
    expect(plans()).toHaveLength(0);
    await world.engine.updateSettings(settingsWith(ON));
    await world.settle();
    expect(plans()).toHaveLength(1);
    await world.engine.updateSettings(settingsWith({}));
    expect(await shown()).not.toContain("做饭");
    await world.live(DAY);
    expect(plans()).toHaveLength(1);
  });

  it("holds up no reply, and is repeated three times at most when it is cut off", async () => {
    const { world, plans, today } = await startDay({}, later(), later(), later(), later());
    await world.private(1, "早");
    expect(world.qq.texts).toEqual(["嗯"]);
    for (let run = 0; run < 6; run++) await world.restart();
    expect(plans()).toHaveLength(4);
    expect(await today()).toMatchObject({ state: "failed", problem: { code: "day.cutOff" } });
  });

  it.each([
    ["is malformed", "今天浇花"],
    ["times out", failing("broken")],
    ["is a bad request", failing("bad_request")],
    ["is refused by moderation", failing("moderation")],
  ])("that %s is told of, and not repeated until the operator asks", async (_, answer) => {
    const { world, plans, shown } = await startDay({}, answer);
    await world.private(1, "早");
    await world.restart();
    await world.live(3 * HOUR);
    await world.private(1, "在吗");
    expect([plans().length, await world.alerts()]).toEqual([1, ["day:unplanned"]]);
    await world.command(planAgain);
    expect(await shown()).toContain("做饭2");
    expect(await world.alerts()).toEqual([]);
  });

  it("goes on to a fallback", async () => {
    const { world, plans, today } = await startDay({}, failing("broken"));
    world.model.endpoints.push(endpoint("second"));
    await world.private(1, "早");
    expect(plans().map((call) => call.endpoint.id)).toEqual(["main", "second"]);
    expect(await today()).toMatchObject({ state: "planned", problem: null });
  });

  it("backs off from a busy provider, and comes back an hour after giving up", async () => {
    const { world, plans, today } = await startDay({}, ...Array(8).fill(failing("busy")));
    await world.private(1, "早");
    expect(plans()).toHaveLength(1);
    await world.live(50 * MINUTE);
    expect([plans().length, await world.alerts()]).toEqual([8, ["day:unplanned"]]);
    await world.live(20 * MINUTE);
    expect([(await today()).state, await world.alerts()]).toEqual(["planned", []]);
  });

  it("leaves the reserve alone, and is made once the cap is raised", async () => {
    const { world, plans, today } = await startDay({ budget: { tokensPerDay: 50_000, reserve: 0.99 } });
    await world.private(1, "早");
    expect([plans().length, world.qq.texts]).toEqual([0, ["嗯"]]);
    expect((await today()).problem.en).toContain("budget.tokensPerDay");
    await world.restart(ON);
    expect(plans()).toHaveLength(1);
  });
});

describe("a character", () => {
  it("that is bound to a chat is not shown the day, though a self turn and a change of voice are", async () => {
    const { world, plans, shown } = await startDay({ life: { day: true, bedtime: "13:00" } });
    world.settings.cast = [
      { source: "", where: "qq:private:2", values: { id: "alice", instructions: "开飞船。" } },
      { source: "", where: "qq:private:3", values: { instructions: "是一只猫。" } },
      { source: "", where: "qq:private:4", values: { voice: "soft" } },
    ];
    await world.private(2, "早");
    expect(plans()[0].prompt).not.toContain("飞船");
    const prompts = [await shown(2), await shown(3), await shown(4)];
    await world.live(2 * HOUR);
    prompts.push(world.model.selfTurns[0].prompt);
    expect(prompts.map((prompt) => prompt.includes("做饭1"))).toEqual([false, false, true, true]);
  });

  it("that takes over everywhere has days of its own", async () => {
    const { world, plans, shown } = await startDay();
    await world.private(1, "早");
    await world.live(DAY);
    await world.restart({ ...ON, persona: { name: "阿梨" } });
    expect(plans()[2].prompt).not.toContain("浇花");
    expect((await shown()).match(/做饭\d/g)).toEqual(["做饭3"]);
    await world.restart(ON);
    expect((await shown()).match(/做饭\d/g)).toEqual(["做饭1", "做饭2"]);
  });
});

describe("the operator", () => {
  it("is not overwritten by a call that was out, and is shown as data", async () => {
    const answer = later();
    const { world, plans, shown } = await startDay({}, answer);
    await world.private(1, "早");
    await world.command((tx) => editDay(tx, "2026-03-02", '10:00 修"水管"'));
    answer.give(planOf("迟到"));
    await world.settle();
    await world.restart();
    expect(await shown()).toContain('现在正在做：10:00 "修\\"水管\\""');
    expect(plans()).toHaveLength(1);
    expect(await world.rows("calls")).toContainEqual(expect.objectContaining({ purpose: "day", outcome: "answered" }));
  });

  it("pays once for asking twice, and keeps the old plan if the new one fails", async () => {
    const answer = later();
    const { world, plans, shown } = await startDay({}, planOf("旧"), answer);
    await world.private(1, "早");
    await world.command(planAgain);
    await world.command(planAgain);
    answer.give(failing("broken"));
    await world.settle();
    expect(await shown()).toContain("做饭旧");
    expect(plans()).toHaveLength(2);
  });
});
