import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { keepVault } from "../../../ops/parts/vault.js";
import { addRecord } from "../../../src/memory/changes.js";
import { listen } from "../../simulators/model.js";
import { consoleOf, lacksChromium } from "../../support/console.js";
import { failing } from "../../support/stand-ins.js";
import { settingsWith, startWorld } from "../../support/world.js";

async function remembering(settings = {}) {
  const world = await startWorld(settings);
  await world.learn(world.private(1, "我住在杭州 plum"), "住在杭州 quince");
  await world.learn(world.group(500, 2, "小满 我在学琴"), "在学琴", { document: "self", text: "我喜欢听琴" });
  const served = await consoleOf(world);
  const texts = async (name, query = {}) => (await served.read(name, query)).rows.map(({ text }) => text);
  return { world, texts, ...served };
}

it("browses by document and place, a page at a time", async () => {
  const { world, texts, read } = await remembering();
  expect(await texts("memory/list", { conversation: "qq:group:500", document: "memory" })).toEqual(["在学琴"]);
  expect((await read("memory/places", { q: "用户1" })).rows).toEqual([{ id: "qq:private:1", title: "用户1" }]);
  await world.command(async (tx) => {
    for (let n = 0; n < 28; n++)
      await addRecord(tx, { conversation: "self", document: "memory", text: `念头${n}` }, []);
  });
  expect(await texts("memory/list", { cursor: (await read("memory/list")).next })).toEqual(["住在杭州 quince"]);
});

it("searches all records, or what one conversation could recall, and never asks for an embedding", async () => {
  const { world, read } = await remembering();
  world.model.embedder = () => expect.unreachable();
  expect(await read("memory/find", { q: "杭州" })).toMatchObject({
    records: [{ id: 1, place: "用户1" }],
    messages: [],
  });
  expect(await read("memory/find", { q: "杭州", conversation: "qq:group:500" })).toMatchObject({
    records: [],
    messages: [],
  });
  expect((await read("memory/find", { q: "plum", conversation: "qq:private:1" })).messages[0]).toMatchObject({
    text: "我住在杭州 plum",
    who: "用户1",
  });
  expect((await read("memory/search", { q: "plum", conversation: "qq:private:1" })).hits[0]).toMatchObject({
    text: "我住在杭州 plum",
    messageId: "heard-1",
  });
});

it("keeps an edited record's sources and history, and refuses to edit an old version", async () => {
  const { read, act, texts } = await remembering();
  const { record: second } = await act("memory/edit", { record: 1, text: "住在南京" });
  const { record: third } = await act("memory/edit", { record: second, text: "住在苏州" });
  await expect(act("memory/edit", { record: 1, text: "住在北京" })).rejects.toThrow(/409 r1 has been superseded/);
  await expect(act("memory/edit", { record: third, text: " " })).rejects.toThrow(/409 A record holds 1 to/);
  expect((await read("memory/show", { record: second })).record).toMatchObject({
    earlier: [{ id: 1 }],
    later: [{ id: third }],
    log: [{ action: "superseded" }, { action: "authored" }],
  });
  expect((await read("memory/sources", { record: third })).rows[0].said.text).toBe("我住在杭州 plum");
  expect(await texts("memory/list", { speaker: "qq:1" })).toEqual(["住在苏州"]);
  expect(await texts("memory/list", { speaker: "qq:1", past: "1" })).toHaveLength(3);
});

it("names each audience, and widens one only while it is promoted", async () => {
  const { world, read, act, texts } = await remembering();
  const reach = async (record) => (await read("memory/show", { record })).record.reach;
  const state = async () => [await reach(3), await texts("memory/offers"), await world.search("qq:private:1", "听琴")];
  const before = await state();
  expect([await reach(1), await reach(2)]).toEqual(["private", "place_and_subject"]);
  expect(before.slice(1)).toEqual([["我喜欢听琴"], []]);
  await act("memory/promote", { record: 3 });
  expect(await state()).toEqual(["promoted", [], ["我喜欢听琴"]]);
  await act("memory/demote", { record: 3 });
  expect(await state()).toEqual(before);
});

it.each([
  ["memory/forget", { record: 1, withSources: true }, true],
  ["memory/forget", { record: 1, withSources: true }, false],
  ["conversations/forget", { message: 1 }, false],
])("%s %j leaves the text in no file, with the vault now on: %s", async (name, target, vault) => {
  const { world, context, read, act } = await remembering();
  const { rows } = await sql<{ file: string }>`pragma database_list`.execute(world.store.db);
  const holding = (word) =>
    [context.home.folder, join(rows[0].file, "..")]
      .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(word))
      .map(({ name }) => name);
  const stop = keepVault(context.home.folder, world.engine, world.clock, world.log);
  await world.pass(3000);
  expect(holding("quince")).toEqual(
    expect.arrayContaining([expect.stringMatching(/\.md$/), expect.stringMatching(/^persona\.db/)]),
  );
  await world.engine.updateSettings(settingsWith({ memory: { vault } }));

  await act(name, target);
  await world.pass(7000);
  expect([holding("quince"), holding("plum"), await read("memory/show", { record: 1 })]).toEqual([
    [],
    [],
    { record: null },
  ]);
  await expect(act("memory/forget", { record: 1 })).rejects.toThrow(/409 There is no record r1/);
  await stop();
});

it("shows why a consolidation paused, and calls the model again only when asked", async () => {
  const world = await startWorld();
  const { read, act } = await consoleOf(world);
  world.model.next({ ...listen(), diary: "今天有人来看花" });
  await world.private(1, "我来看花");
  world.model.remember = () => failing("broken");
  await world.consolidate();
  expect((await read("memory/runs")).rows).toMatchObject([{ state: "paused", problem: "It was broken.", left: 1 }]);
  expect((await read("memory/diary")).rows).toMatchObject([{ text: "今天有人来看花", place: "用户1" }]);
  expect(world.model.consolidations).toHaveLength(1);

  world.model.remember = () => ({ entries: [{ document: "memory", text: "喜欢花" }] });
  await act("memory/resume", { conversation: "qq:private:1" });
  expect([(await read("memory/runs")).rows, (await read("memory/list")).rows]).toMatchObject([
    [],
    [{ text: "喜欢花" }],
  ]);
  await expect(act("memory/resume", { conversation: "qq:private:1" })).rejects.toThrow(/^409/);
});

describe.skipIf(lacksChromium)("in a browser", () => {
  it("finds a memory and edits it", async () => {
    const { world, visit } = await remembering();
    const tab = await visit("memory");
    await tab.getByLabel("Search memory").fill("杭州");
    await tab.getByText("All records with these words").waitFor();
    await tab.getByRole("link", { name: "住在杭州" }).click();
    await tab.getByRole("button", { name: "Edit" }).click();
    await tab.getByLabel("Text").fill("搬去了南京");
    await tab.getByLabel("Title", { exact: false }).last().fill("搬家");
    await tab.getByLabel("True from").fill("2026-01-05");
    await tab.getByRole("button", { name: "Save" }).click();
    await tab.getByRole("heading", { name: "r4 · 搬家" }).waitFor();
    expect(await world.search("qq:private:1", "南京 杭州", { messages: false })).toEqual(["搬去了南京"]);
    await tab.getByRole("button", { name: "Edit" }).click();
    expect(await tab.getByLabel("True from").inputValue()).toBe("2026-01-05");
  });

  it("adds a pinned record for a chat that has none, and unpins it", async () => {
    const { world, visit } = await remembering();
    await world.group(501, 3, "大家好");
    const tab = await visit("memory?tab=add");
    await tab.getByLabel("Text").fill("周五晚上开黑");
    await tab.getByRole("button", { name: "Add" }).click();
    await tab.getByText("Choose a chat, or tick").waitFor();
    await tab.getByRole("button", { name: "Choose a chat…" }).click();
    await tab.getByRole("button", { name: "qq:group:501" }).click();
    await tab.getByLabel("Pin:").check();
    await tab.getByRole("button", { name: "Add" }).click();
    await tab.getByRole("button", { name: "Unpin" }).click();
    await tab.getByRole("button", { name: "Pin", exact: true }).waitFor();
    const added = { conversation: "qq:group:501", text: "周五晚上开黑", promoted: 0, tended: null };
    expect((await world.rows("records")).at(-1)).toMatchObject(added);
  });

  it("offers what took a promoted record's place, and takes no for an answer", async () => {
    const { world, act, visit } = await remembering();
    await act("memory/promote", { record: 1 });
    await world.learn(world.private(1, "搬家了"), { text: "住在南京", supersedes: "r1" });
    const tab = await visit("memory?tab=offers");
    await tab.getByRole("listitem").filter({ hasText: "住在南京" }).getByRole("button", { name: "Decline" }).click();
    await tab.getByText("住在南京").waitFor({ state: "detached" });
    expect(await world.alerts()).toEqual([]);
  });
});
