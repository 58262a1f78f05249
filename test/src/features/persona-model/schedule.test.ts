import { expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../../src/base/clock.js";
import { nextLocal } from "../../../../src/base/local-time.js";
import { humanText } from "../../../../src/features/persona-model/human.js";
import { RAW } from "../../../../src/features/persona-model/redact.js";
import { knownRecord } from "../../../../src/memory/authoring.js";
import { endRecord } from "../../../../src/memory/changes.js";
import { failing, later } from "../../../support/stand-ins.js";
import { settingsWith } from "../../../support/world.js";
import { build, echo, GROUP, note, seededWorld, snapshotOf, textOf } from "./seed.js";

const DAILY = { personaModel: { buildAt: "05:00" } };
const calls = (world) => world.model.consolidations.length;
const human = (world) => textOf(humanText({ db: world.store.db, view: RAW }, world.settings.persona));
const untilFive = (world) => nextLocal(5 * 60, world.clock.now(), "Asia/Shanghai") - world.clock.now();
const pastFive = (world) => world.live(untilFive(world) + MINUTE);

async function configure(world, settings) {
  world.settings = settingsWith(settings);
  await world.engine.updateSettings(world.settings);
  await world.pass(1000);
}

it("builds nothing where the config is silent", async () => {
  const world = await seededWorld();
  await world.live(3 * DAY);
  expect([calls(world), (await snapshotOf(world)).build.status]).toEqual([0, "not_built"]);
});

it("keeps the page and the export current, and pays only for what changed", async () => {
  const world = await seededWorld();
  await configure(world, DAILY);
  await note(world, GROUP, "qq:20001", "浇花0", 0);
  await world.live(untilFive(world) - MINUTE);
  expect(calls(world)).toBe(4);
  await pastFive(world);
  expect(await human(world)).toMatch(/构建完成于 2026-03-03.*浇花2\+浇花1\+浇花0/s);
  await world.live(3 * DAY);
  await world.restart();
  await world.pass(1000);
  expect(calls(world)).toBe(6);

  await world.engine.run(async (tx) => endRecord(tx, await knownRecord(tx, "r6"), null));
  await pastFive(world);
  expect([calls(world), JSON.stringify((await snapshotOf(world)).faces).includes("失眠")]).toEqual([6, false]);
});

it("counts its days from the last build", async () => {
  const world = await seededWorld();
  await build(world);
  await configure(world, { personaModel: { buildAt: "05:00", everyDays: 3 } });
  await note(world, GROUP, "qq:20001", "浇花0", 0);
  const counts = [];
  for (let day = 0; day < 3; day++) counts.push(await pastFive(world).then(() => calls(world)));
  expect(counts).toEqual([4, 4, 6]);
});

it("builds once after downtime, when consolidation has ended", async () => {
  const world = await seededWorld();
  await configure(world, DAILY);
  await world.group(500, 20001, "小满 我又浇花了");
  const held = later();
  world.model.remember = (call) =>
    call.prompt.includes("我又浇花了")
      ? held.then(() => ({ entries: [{ document: "memory", text: "浇花0", subject: "qq:20001" }] }))
      : echo(call);
  await world.crash();
  world.clock.jump(5 * DAY);
  await world.start();
  await world.pass(5000);
  held.give();
  await world.live(HOUR);
  expect(await human(world)).toContain("浇花2+浇花1+浇花0");
  expect((await world.rows("builds")).map(({ id }) => id)).toEqual([2]);
});

it("leaves the reserve alone, goes on day by day, and then catches up", async () => {
  const world = await seededWorld();
  await configure(world, { personaModel: { buildAt: "05:00" }, budget: { tokensPerDay: 5000, reserve: 0.5 } });
  await world.live(HOUR);
  const first = calls(world);
  expect([first > 0, first < 4, await world.alerts()]).toEqual([true, true, expect.arrayContaining(["persona-model"])]);
  await note(world, GROUP, "qq:20001", "浇花0", 0);
  await world.live(7 * DAY);
  expect([calls(world), await world.alerts()]).toEqual([6, []]);
  expect((await snapshotOf(world)).volumes[0].content).toContain("浇花0");
});

it("leaves a call that may have been billed for the operator to repeat", async () => {
  const world = await seededWorld();
  world.model.remember = (call) => (call.prompt.includes("失眠") ? "not json" : echo(call));
  await configure(world, DAILY);
  world.model.remember = echo;
  await world.live(3 * DAY);
  expect([calls(world), await world.alerts()]).toEqual([4, ["persona-model"]]);
  await build(world);
  expect([calls(world), await world.alerts(), (await snapshotOf(world)).build.status]).toEqual([5, [], "complete"]);
});

it("tries again the next day what was only turned away", async () => {
  const world = await seededWorld();
  world.model.remember = (call) => (call.prompt.includes("失眠") ? failing("busy") : echo(call));
  await configure(world, DAILY);
  await world.live(HOUR);
  expect((await snapshotOf(world)).build.status).toBe("degraded");
  world.model.remember = echo;
  await pastFive(world);
  expect([await world.alerts(), (await snapshotOf(world)).build.status]).toEqual([[], "complete"]);
});

it("stops paying when the schedule is removed", async () => {
  const world = await seededWorld();
  const held = later();
  world.model.remember = (call) => held.then(() => echo(call));
  await configure(world, DAILY);
  await configure(world, {});
  held.give();
  await world.live(2 * DAY);
  expect(calls(world)).toBe(1);
});
