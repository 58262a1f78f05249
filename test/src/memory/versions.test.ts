import { describe, expect, it } from "vitest";
import { DAY } from "../../../src/base/clock.js";
import { forget } from "../../../src/forget/forget.js";
import { correct, knownRecord, retireRecord } from "../../../src/memory/authoring.js";
import { setPromoted } from "../../../src/memory/changes.js";
import { listRecords, OFFERED } from "../../../src/reports/memory.js";
import { startWorld } from "../../support/world.js";

const GROUP = "qq:group:500";

/** A world that has learned r1 in private, and has a group. */
async function knowing(entry = {}) {
  const world = await startWorld({ owners: [9] });
  await world.group(500, 2, "小满 早");
  await world.consolidate();
  await world.learn(world.private(1, "一"), { text: "记号甲", ...entry });
  const onRecord = (change) => (name, given?) =>
    world.command(async (tx) => change(tx, await knownRecord(tx, name), given));
  return {
    world,
    promote: onRecord(setPromoted),
    edit: onRecord(correct),
    retire: onRecord(retireRecord),
    async relearn(text, supersedes, more = {}) {
      await world.consolidate();
      await world.learn(world.private(1, "记号"), { text, supersedes, ...more });
    },
    offers: async () => (await listRecords(world.store, OFFERED, 10)).map(({ id }) => `r${id}`),
    /** All that a visitor in the group can get, by a search of the past too or by asking for ids. */
    async inGroup() {
      world.model.next({ tools: ["r1", "r2", "r3"].map((id) => ({ name: "memory.read", arguments: { id } })) });
      await world.group(500, 2, `小满 ${world.model.calls.length}`);
      const seen = world.model.last.prompt + (await world.search(GROUP, "记号", { past: true })).join();
      return [...new Set(seen.match(/记号[甲乙丙]/g))].sort();
    },
  };
}

describe("a promoted record", () => {
  it.each(["r1", "r2"])(
    "is public only as it now stands, and private in every version once %s is demoted",
    async (id) => {
      const { world, promote, edit, inGroup } = await knowing();
      await promote("r1", 1);
      await edit("r1", { text: "记号乙" });
      expect([await inGroup(), await world.alerts()]).toEqual([["记号乙"], []]);
      await promote(id, 0);
      expect(await inGroup()).toEqual([]);
      await expect(promote("r1", 1)).rejects.toThrow("superseded by r2");
    },
  );

  it("is not public once the operator has struck it out", async () => {
    const { world, promote, retire, inGroup } = await knowing();
    await promote("r1", 1);
    await retire("r1");
    expect([await inGroup(), await world.alerts()]).toEqual([[], []]);
  });

  it.each([
    [1, ["记号丙"]],
    [0, []],
  ])("that consolidation rewrites is offered, until the operator answers %i", async (answer, shown) => {
    const { world, promote, relearn, offers, inGroup } = await knowing();
    await promote("r1", 1);
    await relearn("记号乙", "r1");
    expect([await inGroup(), await offers()]).toEqual([[], ["r2"]]);
    expect(world.qq.texts).toContainEqual(expect.stringMatching(/^⚠ .*memory promote r2/));
    await relearn("记号丙", "r2");
    expect([await offers(), await world.alerts()]).toEqual([["r3"], ["memory:public:r3"]]);
    await promote("r3", answer);
    expect([await inGroup(), await offers(), await world.alerts()]).toEqual([shown, [], []]);
  });

  it("that consolidation retires is reported", async () => {
    const { world, promote, relearn, offers, inGroup } = await knowing();
    await promote("r1", 1);
    await relearn("记号乙", "r1", { retired: true });
    expect([await inGroup(), await offers(), await world.alerts()]).toEqual([[], [], ["memory:public:r1"]]);
  });

  it("that stands again, when what replaced it is forgotten, is offered and not public", async () => {
    const { world, promote, relearn, offers, inGroup } = await knowing();
    await promote("r1", 1);
    await relearn("记号乙", "r1");
    const { id } = (await world.rows("messages")).findLast(({ speaker }) => speaker === "qq:1");
    await world.command((tx) => forget(tx, { message: id }));
    expect([await inGroup(), await offers(), await world.alerts()]).toEqual([[], ["r1"], []]);
  });
});

describe("a correction", () => {
  const DETAILS = { title: "在北京", validFrom: "2026-01-05T08:30", validTo: "+2d" };

  it("from a chat keeps neither the old title nor the old dates, and says so", async () => {
    const { world } = await knowing(DETAILS);
    await world.private(9, "/correct r1 记号乙");
    expect(world.qq.texts.at(-1)).toContain("标题和日期");
    await world.skip(3 * DAY);
    await world.private(1, "记号");
    expect(["记号乙", "在北京"].map((words) => world.model.last.prompt.includes(words))).toEqual([true, false]);
  });

  it("takes those that it is given, and leaves the rest alone while the text stays", async () => {
    const { edit } = await knowing(DETAILS);
    const { record, old } = await edit("r1", { title: "在南京" });
    expect(record).toMatchObject({ text: "记号甲", title: "在南京", validFrom: old.validFrom, validTo: old.validTo });
    expect(await edit("r2", { text: "记号乙", validFrom: "2026-01-05", validTo: "2031-02-03" })).toMatchObject({
      record: { title: null, validFrom: old.validFrom, validTo: Date.parse("2031-02-03T23:59:59+08:00") },
      dropped: ["title"],
    });
  });

  it.each([
    [{ validTo: "soon" }, "Write a date"],
    [{ validTo: "2020-01-01" }, "before it starts"],
    [{ title: "长".repeat(61) }, "at most 60"],
  ])("refuses %j", async (revision, why) => {
    await expect((await knowing(DETAILS)).edit("r1", revision)).rejects.toThrow(why);
  });
});
