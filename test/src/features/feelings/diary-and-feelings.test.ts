import { describe, expect, it } from "vitest";
import { HOUR } from "../../../../src/base/clock.js";
import { verifyDiary } from "../../../../src/features/diary/diary.js";
import { forget } from "../../../../src/forget/forget.js";
import { listen, say } from "../../../simulators/model.js";
import { startWorld } from "../../../support/world.js";

async function withDiary() {
  const world = await startWorld();
  world.model.next(
    { ...say("早", "今天她说起 plum，我有点难过"), diary: "今天她说起 plum 我有点难过。" },
    { ...listen(), diary: "二" },
    { ...listen(), diary: "三" },
  );
  for (const user of [1, 2, 3]) await world.private(user, "早");
  return world;
}

describe("the diary", () => {
  it("is not said in the turn that writes it, and stays verifiable when an entry is forgotten", async () => {
    const world = await withDiary();
    expect(world.qq.texts).toEqual(["早"]);
    await world.command((tx) => forget(tx, { message: 1 }));
    expect(await world.dump()).not.toContain("plum");
    expect(await world.command(verifyDiary)).toEqual({ entries: 3, brokenAt: null });
  });

  it.each([
    ["changed", (db) => db.updateTable("diary").set({ text: "改" }).where("id", "=", 2), 2],
    ["removed", (db) => db.deleteFrom("diary").where("id", "=", 2), 3],
    ["cut from the end", (db) => db.deleteFrom("diary").where("id", "=", 3), 3],
  ])("shows an entry that was %s", async (_, tamper, brokenAt) => {
    const world = await withDiary();
    await world.store.write((db) => tamper(db).execute());
    expect(await world.command(verifyDiary)).toMatchObject({ brokenAt });
  });
});

it("a feeling stays in its audience and a scar until healed, while the mood holds everywhere and fades", async () => {
  const world = await startWorld();
  const feelings = [
    { target: "qq:1", value: -3, reason: "他骗了我", lasting: true },
    { target: "qq:2", value: 3, reason: "不在场" },
    { target: "qq:1", value: 9, reason: "太大" },
  ];
  world.model.next({ ...listen(), feelings });
  await world.private(1, "骗你的");
  await world.group(500, 1, "小满");
  expect(world.model.last.prompt).toContain("心情（-1 到 1）：-0.24");
  expect(world.model.last.prompt).not.toContain("骗了我");
  await world.skip(60 * 24 * HOUR);
  world.model.next({ ...listen(), tend: [{ action: "heal_scar", target: "qq:1", reason: "他道歉了" }] });
  await world.private(1, "对不起");
  expect(world.model.last.prompt).toMatch(/（-3 到 3）：-3。伤痕 "他骗了我"/);
  expect(world.model.last.prompt).not.toContain("你现在的心情");
  await world.private(1, "好点了吗");
  expect([world.model.last.prompt.includes('伤痕 "'), (await world.rows("elections")).length]).toEqual([false, 2]);
});

describe("tending a record that recall would not bring up", () => {
  it.each([
    ["pin", "别的", [true, true]],
    ["refocus", "别的", [true, true]],
    ["revisit", "别的", [true, false]],
    ["silence", "橘猫", [false, false]],
    ["dispose", "橘猫", [false, false]],
    ["sing", "橘猫", [true, true]],
  ])("by %s, and then talking of %s, shows it %j", async (action, topic, expected) => {
    const world = await startWorld({ qq: { chattiness: 0 } });
    await world.learn(world.group(500, 2, "一"), { text: "有只橘猫", importance: 1 });
    world.model.next({ ...listen(), tend: [{ action, target: "r1", reason: "想这样" }] });
    await world.group(500, 1, "小满");
    const shown = [];
    for (const _ of expected) {
      await world.group(500, 1, `小满 ${topic}`);
      shown.push(world.model.last.prompt.includes("有只橘猫"));
    }
    expect(shown).toEqual(expected);
  });
});

it("only recall in a turn strengthens a memory, and another conversation's turn cannot tend it", async () => {
  const world = await startWorld({ qq: { chattiness: 0 } });
  await world.learn(world.group(500, 2, "一"), "有只橘猫");
  await world.search("qq:group:500", "橘猫");
  await world.group(500, 1, "小满 橘猫");
  world.model.next({ ...listen(), tend: [{ action: "dispose", target: "r1", reason: "不要了" }] });
  await world.private(3, "在吗");
  expect(await world.rows("records")).toMatchObject([{ uses: 1, state: "active" }]);
});

it("forgetting a record takes what a turn wrote to itself after recalling it", async () => {
  const world = await startWorld({ qq: { chattiness: 0 } });
  await world.learn(world.group(500, 2, "一"), "橘猫叫 plum");
  world.model.next({
    ...listen(),
    diary: "想起 plum",
    feelings: [{ target: "qq:1", value: 1, reason: "他问起 plum" }],
  });
  await world.group(500, 1, "小满 橘猫");
  await world.command((tx) => forget(tx, { record: 1 }));
  expect(await world.dump()).not.toContain("plum");
});

describe("a feeling toward a record", () => {
  async function feltToward(target, plans = {}) {
    const world = await startWorld({ qq: { chattiness: 0 } });
    await world.learn(world.group(500, 2, "一"), "有只橘猫");
    world.model.next({ ...listen(), ...plans, feelings: [{ target, value: 2, reason: "plum 可爱" }] });
    await world.group(500, 1, "小满");
    return world;
  }

  it("is shown once when both the talk and a retrievePlan recall the record", async () => {
    const world = await feltToward("r1", { retrievePlan: { query: "橘猫" } });
    await world.group(500, 1, "小满 橘猫");
    expect(world.model.last.prompt.match(/plum 可爱/g)).toHaveLength(1);
  });

  it("is forgotten with the record, even if the model wrote its id with a capital", async () => {
    const world = await feltToward("R1");
    expect(await world.rows("elections")).toHaveLength(1);
    await world.command((tx) => forget(tx, { record: 1 }));
    expect(await world.rows("elections")).toEqual([]);
  });
});
