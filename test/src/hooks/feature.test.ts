import { describe, expect, it } from "vitest";
import { hostFeature } from "../../../ops/library/host/announcements.js";
import { t } from "../../../src/base/text.js";
import { FEATURES } from "../../../src/features/index.js";
import { tableRules } from "../../../src/forget/tables.js";
import { tablesOf } from "../../../src/store/copy.js";
import { say } from "../../simulators/model.js";
import { startWorld } from "../../support/world.js";

async function startWith(feature) {
  const world = await startWorld();
  await world.crash();
  await world.start({ features: [feature] });
  return world;
}

it("every table says once what forgetting and a restore do to it", async () => {
  const { store } = await startWorld();
  const tables = (await tablesOf(store.db)).map(({ name }) => name);
  const rules = tableRules({ features: [...FEATURES, hostFeature(async () => true)] });
  expect(rules.map(({ table }) => table).sort()).toEqual(tables.sort());
});

describe("a prompt section", () => {
  it("reads only the rows that its turn's audience may be shown", async () => {
    const read = async (view) =>
      (await view.rows("elections", ["conversation"], { limit: 9 })).map((row) => ({
        line: `felt in ${row.conversation}`,
      }));
    const world = await startWith({ prompt: [{ slot: "task", read }] });
    world.model.next({ ...say("嗯"), feelings: [{ target: "qq:1", value: 2, reason: "他很好" }] });
    await world.private(1, "你好");
    await world.private(2, "在吗");
    await world.private(1, "还在吗");
    expect(world.model.calls.map(({ prompt }) => prompt.includes("felt in qq:private:1"))).toEqual([
      false,
      false,
      true,
    ]);
  });

  it("cannot read a table that does not say who may be shown it", async () => {
    const errors = [];
    const read = async (view) => {
      for (const table of ["messages", "diary"])
        try {
          await view.rows(table, ["id"], { limit: 1 });
        } catch ({ message }) {
          errors.push(message);
        }
      return [];
    };
    const world = await startWith({ prompt: [{ slot: "task", read }] });
    await world.private(1, "你好");
    expect(errors).toEqual(["messages", "diary"].map((table) => expect.stringContaining(`${table} does not say`)));
  });

  it.each(["task", "ability", "self"])("in the slot %s cannot crowd out the messages", async (slot) => {
    const read = async () => Array.from({ length: 400 }, (_, n) => ({ line: `${n} ${"很长".repeat(100)}` }));
    const world = await startWith({ prompt: [{ slot, read }] });
    await world.private(1, "你好");
    expect(world.qq.texts).toEqual(["嗯"]);
  });

  it("has what it repeated recorded with the turn", async () => {
    const world = await startWith({ prompt: [{ slot: "task", read: async () => [{ line: "x", messages: [77] }] }] });
    await world.private(1, "你好");
    expect(JSON.parse((await world.rows("turns"))[0].shown).recalled).toEqual([77]);
  });
});

it("a feature's command is answered at no cost", async () => {
  const world = await startWith({ commands: [{ name: "ping", aliases: [], run: async () => t("在", "Here") }] });
  await world.private(1, "/ping");
  expect([world.qq.texts, world.model.calls]).toEqual([["在"], []]);
});
