import { describe, expect, it } from "vitest";
import { findBuild } from "../../../../src/features/persona-model/builds.js";
import { estimateBuild } from "../../../../src/features/persona-model/plan.js";
import { forget } from "../../../../src/forget/forget.js";
import { correct, knownRecord } from "../../../../src/memory/authoring.js";
import { setPromoted } from "../../../../src/memory/changes.js";
import { failing, later } from "../../../support/stand-ins.js";
import { settingsWith, startWorld } from "../../../support/world.js";
import { build, echo, GROUP, note, PRIVATE, seededWorld, snapshotOf } from "./seed.js";

const estimate = async (world) =>
  (await estimateBuild({ db: world.store.db, settings: world.settings }, world.model.endpoints)).calls;
const contents = (patterns) => patterns.map(({ content }) => content);
const erase = (world, record) => world.engine.run((tx) => forget(tx, { record }));

describe("a build", () => {
  it("reads one audience a call, and leaves the records as they were", async () => {
    const world = await seededWorld({ memory: { privacy: "open" } });
    const records = await world.rows("records");
    expect(await estimate(world)).toBeGreaterThanOrEqual(4);
    await build(world);
    const { faces, volumes, root, build: record } = await snapshotOf(world);
    expect([...faces, ...volumes].map(({ content, audience }) => [content, audience.conversation])).toEqual([
      ["浇花2+浇花1", GROUP],
      ["遛狗2+遛狗1", GROUP],
      ["失眠2+失眠1", PRIVATE],
      ["浇花2+浇花1+遛狗2+遛狗1", GROUP],
    ]);
    expect([root, record.status, record.models]).toEqual([null, "complete", ["main"]]);
    expect((await world.rows("calls")).map(({ purpose }) => purpose)).toEqual(Array(4).fill("consolidation"));
    expect(await world.rows("records")).toEqual(records);
  });

  it("pays again only for the batches that changed", async () => {
    const world = await seededWorld();
    await build(world);
    expect(await estimate(world)).toBe(0);
    await build(world);
    expect(world.model.consolidations).toHaveLength(4);
    await world.engine.run(async (tx) => correct(tx, await knownRecord(tx, "r6"), { text: "睡得好" }));
    await build(world);
    expect(world.model.consolidations.slice(4).map(({ prompt }) => /authored "睡得好"/.test(prompt))).toEqual([true]);
    expect(contents((await snapshotOf(world)).faces)).toEqual(["浇花2+浇花1", "遛狗2+遛狗1", "失眠2+睡得好"]);
  });

  it("counts support itself, from what the call was shown", async () => {
    const world = await seededWorld();
    await note(world, GROUP, "qq:20001", "同一天", 1);
    for (const text of ["只有", "一天"]) await note(world, "qq:group:501", "qq:20003", text, 1);
    const claims = [
      ["r4", "r7"],
      ["r1", "r6"],
      ["r1", "r99"],
    ];
    world.model.remember = () => ({ patterns: claims.map((members) => ({ text: "空话", members })) });
    await build(world);
    expect((await snapshotOf(world)).faces).toEqual([]);
    expect(world.model.consolidations).toHaveLength(3);
  });

  it("dates a record by when it was said, and not by when it was consolidated", async () => {
    const world = await startWorld({ memory: { dailyAt: null } });
    await world.private(20001, "浇花了");
    await world.skip(24 * 3600_000);
    await world.private(20001, "又浇花了");
    const ids = (await world.rows("messages")).filter(({ own }) => !own).map(({ id }) => `m${id}`);
    await world.learn(Promise.resolve(), ...ids.map((id) => ({ text: `浇花 ${id}`, sourceIds: [id] })));
    world.model.remember = echo;
    await build(world);
    expect((await snapshotOf(world)).faces[0].days).toEqual(["2026-03-02", "2026-03-03"]);
  });

  it("makes the root from the persona's own and the promoted, and withdraws it on a demotion", async () => {
    const world = await seededWorld();
    await note(world, "self", null, "我爱安静", 3);
    const promote = (flag) => world.engine.run(async (tx) => setPromoted(tx, await knownRecord(tx, "r1"), flag));
    await promote(1);
    await build(world);
    expect((await snapshotOf(world)).root).toMatchObject({ content: "浇花2+我爱安静", members: ["r1", "r7"] });
    await promote(0);
    expect(await snapshotOf(world)).toMatchObject({ root: null, stats: { roots: 0 } });
  });

  it("claims nothing after a crash at any step, and repeats at most the call that was cut off", async () => {
    const world = await seededWorld();
    let crashes = 0;
    for (let fuse = 2, isBuilt = false; !isBuilt; fuse += 3) {
      for (const table of ["builds", "readings", "readingInputs", "patterns"])
        await world.store.write((db) => db.deleteFrom(table).execute());
      world.model.consolidations = [];
      world.fuse = fuse;
      await Promise.race([build(world), world.settle()]);
      await world.settle();
      isBuilt = !world.isDead;
      if (await findBuild(world.store, "unfinished")) {
        crashes++;
        expect(await snapshotOf(world)).toMatchObject({ faces: [], build: { status: "not_built", build_id: null } });
      }
      world.fuse = Number.POSITIVE_INFINITY;
      await world.restart();
      await world.pass(1000);
      expect(await snapshotOf(world)).toMatchObject({ stats: { faces: 3, volumes: 1 }, build: { status: "complete" } });
      expect(world.model.consolidations.length).toBeLessThanOrEqual(5);
    }
    expect(crashes).toBeGreaterThan(8);
  });

  it("stops at the budget, shows the last finished build meanwhile, and goes on when asked", async () => {
    const world = await seededWorld();
    await build(world);
    const before = await snapshotOf(world);
    await note(world, GROUP, "qq:20001", "浇花0", 0);
    await world.engine.updateSettings(settingsWith({ budget: { tokensPerDay: 6000, reserve: 0.1 } }));
    await build(world);
    expect((await findBuild(world.store, "unfinished")).problem).toMatch(/budget/);
    expect(world.model.consolidations).toHaveLength(5);
    const during = await snapshotOf(world);
    expect([during.faces, during.volumes]).toEqual([before.faces, before.volumes]);
    expect(during.build).toEqual({ ...before.build, unfinished_since: expect.any(String) });
    await world.engine.updateSettings(settingsWith());
    await build(world);
    expect(world.model.consolidations).toHaveLength(6);
    expect(contents((await snapshotOf(world)).volumes)).toEqual(["遛狗2+遛狗1+浇花2+浇花1+浇花0"]);
  });

  it("is degraded by a batch that fails, which only the next build tries again", async () => {
    const world = await seededWorld();
    world.model.remember = (call) =>
      call.prompt.includes("失眠") ? "not json" : call.prompt.includes("遛狗") ? failing("moderation") : echo(call);
    await build(world);
    expect((await snapshotOf(world)).build).toMatchObject({ status: "degraded", degraded_stages: ["face"] });
    expect(world.model.consolidations).toHaveLength(3);
    world.model.remember = echo;
    await build(world);
    expect(contents((await snapshotOf(world)).faces)).toEqual(["浇花2+浇花1", "失眠2+失眠1"]);
  });

  it("stops paying a model that keeps failing", async () => {
    const world = await seededWorld();
    for (const day of [2, 1]) await note(world, "self", null, `发呆${day}`, day);
    world.model.remember = () => "not json";
    await build(world);
    expect(world.model.consolidations).toHaveLength(3);
    expect((await snapshotOf(world)).build.status).toBe("not_built");
  });
});

describe("forgetting a record", () => {
  it("erases what was shown it, cited or not, at every level", async () => {
    const world = await seededWorld();
    await world.group(500, 20001, "在吗");
    const { id } = await note(world, GROUP, "qq:20001", "秘密", 0);
    world.model.remember = (call) => ({
      patterns: echo(call).patterns.map((it) => ({ ...it, members: it.members.filter((ref) => ref !== `r${id}`) })),
    });
    await build(world);
    expect((await snapshotOf(world)).volumes[0].content).toContain("秘密");
    await erase(world, id);
    expect(await world.dump()).not.toContain("秘密");
    expect((await snapshotOf(world)).faces).toHaveLength(2);
  });

  it("discards an answer that was on its way, and the build goes on without it", async () => {
    const world = await seededWorld();
    await world.group(500, 20001, "在吗");
    const { id } = await note(world, GROUP, "qq:20001", "秘密", 0);
    const held = later();
    world.model.remember = (call) => held.then(() => echo(call));
    await build(world);
    expect(world.model.consolidations[0].prompt).toContain("秘密");
    await erase(world, id);
    held.give();
    await world.pass(1000);
    expect(await world.dump()).not.toContain("秘密");
    expect((await snapshotOf(world)).stats).toMatchObject({ faces: 3, volumes: 1 });
  });
});
