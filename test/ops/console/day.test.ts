import { expect, it } from "vitest";
import { DAY } from "../../../src/base/clock.js";
import { say } from "../../simulators/model.js";
import { prepareBridge } from "../../support/bridge.js";
import { consoleOf, IN_CHINESE, lacksChromium } from "../../support/console.js";
import { later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

const ON = { life: { day: true }, memory: { dailyAt: null } };
const planOf = (text) => ({ day: [{ from: "9:00", text }] });

it("an edit goes to the date that it names, and is refused for any other, or while the day is off", async () => {
  const world = await startWorld(ON);
  const { read, act } = await consoleOf(world);
  const { date } = (await read("day/plans")).today;
  await world.skip(DAY);
  await act("day/edit", { date, text: "9:00 浇花" });
  expect(await read("day/plans")).toMatchObject({
    today: { state: "none", lines: [] },
    yesterday: { date, lines: [{ from: "09:00", text: "浇花" }] },
  });
  await expect(act("day/edit", { date, text: "浇花" }, IN_CHINESE)).rejects.toThrow("409 看不懂");
  await expect(act("day/edit", { date: "2020-01-01", text: "" })).rejects.toThrow("Only today and yesterday");
  await expect((await consoleOf(await startWorld())).act("day/plan")).rejects.toThrow("life.day");
});

it.skipIf(lacksChromium)(
  "the page plans and edits the day on a phone, and keeps what is being typed",
  async () => {
    const world = await startWorld(ON);
    const answer = later();
    world.model.remember = () => answer;
    const tab = await (await consoleOf(world)).visit("memory?tab=day", { viewport: { width: 360, height: 740 } });
    const today = tab.getByLabel("Today");
    await tab.getByRole("button", { name: "Plan again" }).click();
    await tab.getByRole("dialog").getByRole("button", { name: "Plan again" }).click();
    await tab.getByText("Being planned").waitFor();
    await today.fill("10:00 修水管");
    answer.give(planOf("浇花"));
    await tab.getByText("Planned by the persona").waitFor();
    expect(await today.inputValue()).toBe("10:00 修水管");

    await tab.getByRole("button", { name: "Save" }).first().click();
    await tab.getByText("Written by you").waitFor();
    await world.private(1, "在干嘛");
    expect(world.model.last.prompt).toContain("修水管");
    expect(await tab.evaluate("document.documentElement.scrollWidth")).toBe(360);
  },
  60_000,
);

it("the command plans, shows, edits and clears the day, with or without a bridge", async () => {
  const bridge = await prepareBridge({ life: { day: true } });
  const { model, qq } = bridge;
  model.next("今天浇花", planOf("浇花"));
  expect(await bridge.run("day plan")).toMatchObject({ code: 1, stderr: expect.stringContaining("format") });
  expect(await bridge.run("day plan")).toMatchObject({ code: 0, stdout: expect.stringContaining("09:00 浇花") });
  expect(model.calls.map(({ headers }) => headers["x-persona-purpose"])).toEqual(["day", "day"]);

  await bridge.start();
  model.next(planOf("看书"));
  expect((await bridge.run("day plan")).stdout).toContain("09:00 看书");
  expect(await bridge.run("day set 修水管")).toMatchObject({ code: 1, stderr: expect.stringContaining("09:00") });
  await bridge.run("day set --yesterday 8点修水管 20点看动画");
  await bridge.run("day clear");
  expect(JSON.parse((await bridge.run("day --json")).stdout).today).toMatchObject({ state: "edited", lines: [] });
  model.next(say("修水管了"));
  qq.private(20001, "昨天干嘛了");
  await qq.sees("private:20001", "修水管了");
  expect(model.calls).toHaveLength(4);
  expect(model.calls[3].prompt).toContain('昨天：08:00 "修水管" 20:00 "看动画"');
}, 60_000);
