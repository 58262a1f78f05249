import { expect, it } from "vitest";
import { compileFilter } from "../../../adapters/filter/filter.js";
import { importMessages } from "../../../src/inbox/import.js";
import { startWorld } from "../../support/world.js";

async function start(incoming = true) {
  const world = await startWorld({}, ({ settings }) => {
    settings.wordFilter = compileFilter({ words: ["六合彩"], patterns: [], incoming });
  });
  return { world, prompts: () => world.model.calls.map(({ prompt }) => prompt).join() };
}

it.each([
  ["words", "买六 合彩吗"],
  ["a label", [{ kind: "media", media: "file", label: "六合彩.pdf" }]],
])("a message to the persona with the word in %s costs no turn, and the operator is told", async (_, words) => {
  const { world, prompts } = await start();
  await world.private(20001, words);
  await world.pass(10_000);
  expect([world.model.calls, await world.alerts()]).toEqual([[], ["filter:incoming"]]);
  await world.private(20001, "早上好");
  await world.consolidate();
  expect(prompts()).toContain("早上好");
  expect(prompts()).not.toContain("合彩");
});

it("others' talk is withheld without an alert", async () => {
  const { world, prompts } = await start();
  await world.group(500, 20002, "六合彩");
  await world.group(500, 20001, "早上好", { mention: true });
  expect(prompts()).toContain("早上好");
  expect(prompts()).not.toContain("合彩");
  expect(await world.alerts()).toEqual([]);
});

it("someone whose name matches is answered without it", async () => {
  const { world, prompts } = await start();
  await world.notice(500, 20001, "joined", { speaker: { id: "qq:20001", name: "六合彩代理" } });
  await world.group(500, 20001, "早上好", { mention: true, name: "六合彩代理" });
  expect(prompts()).toContain("早上好");
  expect(prompts()).not.toContain("合彩");
});

it("imported history is withheld too", async () => {
  const { world, prompts } = await start();
  const line = { connector: "qq", chat: { kind: "private", peer: "20001" }, speaker: { id: "qq:20001", name: "甲" } };
  const lines = ["六合彩", "种花"].map((text) => ({
    ...line,
    id: String(text.length),
    text,
    at: world.clock.now() - 1000,
  }));
  await world.engine.run((tx) => importMessages(tx, [lines as never], false));
  await world.private(20001, "早上好");
  expect(prompts()).toContain("种花");
  expect(prompts()).not.toContain("合彩");
});

it("nothing is withheld unless the config asks", async () => {
  const { world, prompts } = await start(false);
  await world.private(20001, "六合彩", { name: "六合彩代理" });
  expect(prompts()).toMatch(/六合彩代理.*六合彩/);
});
