import { expect, it } from "vitest";
import { correct, knownRecord, teach } from "../../../src/memory/authoring.js";
import { setPinned } from "../../../src/memory/changes.js";
import { say } from "../../simulators/model.js";
import { startWorld } from "../../support/world.js";

it("an added record is for its chat or for all, and a pin shows it whatever the talk", async () => {
  const world = await startWorld();
  await world.group(500, 1, "大家好");
  await expect(world.command((tx) => teach(tx, { conversation: "500", text: "x" }))).rejects.toThrow(/no such conv/);
  await world.command((tx) => teach(tx, { conversation: "qq:group:500", text: "plum", pinned: true }));
  await world.command((tx) => teach(tx, { conversation: null, text: "kiwi", pinned: true }));
  const shown = async (group) => {
    await world.group(group, 2, "在吗", { mention: true });
    return ["plum", "kiwi"].filter((word) => world.model.last.prompt.includes(word));
  };
  expect([await shown(500), await shown(501)]).toEqual([["plum", "kiwi"], ["kiwi"]]);
});

it("only the operator undoes their pin, and their edit keeps it", async () => {
  const world = await startWorld({ owners: ["qq:1"] });
  await world.learn(world.private(1, "我住在杭州"), "住在杭州");
  const pin = (name, isPinned) => world.command(async (tx) => setPinned(tx, await knownRecord(tx, name), isPinned));
  const active = async () =>
    (await world.rows("records")).filter((it) => it.state === "active" && it.document === "memory");
  await pin("r1", true);
  for (const action of ["silence", "refocus", "dispose"]) {
    world.model.next({ ...say("好"), tend: [{ action, target: "r1", reason: "不想记" }] });
    await world.private(1, "随你");
  }
  world.model.next({ tools: [{ name: "memory.forget", arguments: { id: "r1" } }] });
  await world.learn(world.private(1, "搬家了"), { text: "住在南京", supersedes: "r1" });
  expect(await active()).toMatchObject([{ id: 1, tended: "pinned" }]);
  await world.command(async (tx) => correct(tx, await knownRecord(tx, "r1"), { text: "住在苏州" }));
  expect(await active()).toMatchObject([{ text: "住在苏州", tended: "pinned", pinnedByOperator: 1 }]);
  await expect(pin("r1", true)).rejects.toThrow(/no longer in use/);
  await pin("r1", false);
  expect(await active()).toMatchObject([{ tended: null, pinnedByOperator: 0 }]);
});
