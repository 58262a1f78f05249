import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { loadConfig } from "../../../config/load.js";
import { engineSettings } from "../../../ops/home/settings.js";
import { KnowledgeFolder } from "../../../ops/parts/knowledge/folder.js";
import { addSticker } from "../../../src/features/stickers/index.js";
import { png, v2 } from "../../adapters/cards/cards.js";
import { GROUP, note, seededWorld } from "../../src/features/persona-model/seed.js";
import { CONSOLE_TOKEN, consoleOf, lacksChromium } from "../../support/console.js";
import { startWorld } from "../../support/world.js";

const CONFIG = `connectors: [{ type: onebot, id: qq, listen: "127.0.0.1:0", token: a-long-enough-token-1234 }] # mine\n`;
const base64 = (content) => Buffer.from(content).toString("base64");
const CARD = JSON.stringify(v2({ name: "阿灯", description: "{{char}}守着灯塔" }));

async function start(starting = startWorld()) {
  const world = await starting;
  let config = null;
  async function reload() {
    config = loadConfig(folder);
    await world.engine.updateSettings({ ...world.settings, cast: engineSettings(config).cast });
  }
  const served = await consoleOf(world, { reload, config: () => config });
  const { folder } = served.context.home;
  writeFileSync(join(folder, "config.yaml"), CONFIG);
  await reload();
  const fetchFile = (path) =>
    served.app.inject({ url: `/api/page/${path}`, headers: { authorization: `Bearer ${CONSOLE_TOKEN}` } });
  return { ...served, world, folder, fetchFile, saved: () => loadConfig(folder).characters };
}

describe("characters", () => {
  it("are previewed without a trace, imported, and replaced only when asked", async () => {
    const { act, read, folder } = await start();
    const card = { file: "灯.json", content: base64(CARD) };
    const preview = await act("characters/preview", card);
    expect(preview.passages[0]).toEqual({ title: "description", text: "阿灯守着灯塔" });
    expect(existsSync(join(folder, "characters"))).toBe(false);
    await expect(act("characters/preview", { file: "x.json", content: base64("{}") })).rejects.toThrow(
      "no character card",
    );
    await expect(act("characters/import", { ...card, id: "../config" })).rejects.toThrow("400");

    await act("characters/import", { ...card, id: "deng" });
    await expect(act("characters/import", { ...card, id: "deng" })).rejects.toThrow("choose to replace");
    await act("characters/import", { ...card, id: "deng", name: "老灯", isReplacing: true });
    expect((await read("characters/list")).characters).toEqual([{ id: "deng", name: "老灯", problem: null }]);
    expect(readFileSync(join(folder, "characters", "deng.card.json"), "utf8")).toBe(CARD);
  });

  it("are bound beside a place's notes, and a stale page puts nothing back", async () => {
    const { act, read, saved } = await start();
    const change = (name, value, was = "") => act(`characters/${name}`, { where: GROUP, value, was });
    await expect(change("bind", "deng")).rejects.toThrow("does not exist");
    await act("characters/import", { file: "灯.json", content: base64(CARD), id: "deng" });
    await change("bind", "deng");
    await change("notes", "禁止广告");
    await expect(change("notes", "不聊政治")).rejects.toThrow("changed elsewhere");
    expect(await read("characters/place", { where: GROUP })).toMatchObject({ name: "阿灯", notes: "禁止广告" });
    await change("bind", "", "deng");
    expect(saved().bindings).toEqual([{ in: GROUP, notes: "禁止广告" }]);
    await change("notes", "", "禁止广告");
    await act("characters/bind", { where: "", value: "deng", was: "" });
    expect(saved()).toEqual({ default: "deng", bindings: [] });
  });
});

describe("a character", () => {
  it("is warned of where its notes leave a prompt no room", async () => {
    const { act } = await start(startWorld({ persona: { name: "长", instructions: "好".repeat(11_000) } }));
    const notes = "规".repeat(2000);
    await act("characters/notes", { where: "qq", value: notes, was: "" });
    const { warning } = await act("characters/notes", { where: GROUP, value: notes, was: "" });
    expect(warning).toMatch("too long in qq");
    await act("characters/notes", { where: GROUP, value: "", was: notes });
    expect(await act("characters/notes", { where: "qq", value: "", was: notes })).not.toHaveProperty("warning");
  });

  it("is deleted with its card, but not while it is in use", async () => {
    const { act, folder } = await start();
    await act("characters/import", { file: "灯.json", content: base64(CARD), id: "deng" });
    await act("characters/bind", { where: GROUP, value: "deng", was: "" });
    await expect(act("characters/delete", { id: "deng" })).rejects.toThrow("in use");
    await expect(act("characters/delete", { id: "../config" })).rejects.toThrow("400");
    await act("characters/bind", { where: GROUP, value: "", was: "deng" });
    await act("characters/delete", { id: "deng" });
    expect(readdirSync(join(folder, "characters"))).toEqual([]);
  });
});

it("warns of a voice that is named and not defined", async () => {
  const { act } = await start();
  const changes = [{ path: ["persona", "voice"], value: "typo", was: "[null]" }];
  expect((await act("settings/save", { changes })).warning).toMatch('no "Speech › Voices › typo"');
});

it("words a refused setting in the page's labels, not the file's keys", async () => {
  const { act, folder } = await start();
  writeFileSync(join(folder, "config.yaml"), 'model: { baseUrl: "http://127.0.0.1:1", name: a }');
  const changes = [{ path: ["budget", "costPerDay"], value: 1, was: "[null]" }];
  await expect(act("settings/save", { changes })).rejects.toThrow(/and "[^".]+ › [^".]+" needs it/);
});

describe("documents", () => {
  it("show their state, and belong to one chat or to all", async () => {
    const { act, read, world, folder, context } = await start();
    const send = (file, content, more = {}) =>
      act("documents/upload", { conversation: GROUP, file, content: base64(content), ...more });
    const states = async (shelf) =>
      (await read("documents/list", shelf)).rows.map(({ path, passages, fault }) => [path, fault?.problem ?? passages]);
    await send("问答.md", "九点开门");
    await send("旧.txt", [0xc4, 0xe3, 0xba, 0xc3]);
    await send("通用.md", "周一休息", { conversation: undefined });
    await expect(send("问答.md", "十点开门")).rejects.toThrow("here already");
    await send("问答.md", "十点开门", { isReplacing: true });
    expect(await states({})).toEqual([["all/通用.md", null]]);

    const knowledge = new KnowledgeFolder(folder, { ...context, connectors: context.config().connectors });
    onTestFinished(() => knowledge.stop());
    await knowledge.sync();
    await world.settle();
    expect(await states({ conversation: GROUP })).toEqual([
      ["qq-group-500/旧.txt", expect.stringContaining("not UTF-8")],
      ["qq-group-500/问答.md", 1],
    ]);
    await act("documents/delete", { conversation: GROUP, path: "qq-group-500/旧.txt" });
    expect(readdirSync(join(folder, "knowledge", "qq-group-500"))).toEqual(["问答.md"]);
  });

  it("stay within their folder and their limits", async () => {
    const { act, folder } = await start();
    const send = (more) => act("documents/upload", { file: "a.md", content: base64("字"), ...more });
    for (const file of ["../a.md", "..\\a.md", "a/b.md", "c:a.md", ".a.md", "NUL.md", "a.md ", `${"长".repeat(70)}.md`])
      await expect(send({ file })).rejects.toThrow("rename the file");
    for (const conversation of ["..", "qq:group:500/../..", "ALL", ""])
      await expect(send({ conversation })).rejects.toThrow("no documents");
    await expect(send({ file: "a.exe" })).rejects.toThrow("not read");
    await expect(send({ content: base64(Buffer.alloc(20 * 2 ** 20 + 1)) })).rejects.toThrow("over 20 MiB");
    expect(existsSync(join(folder, "knowledge"))).toBe(false);

    await send({});
    mkdirSync(join(folder, "elsewhere"));
    writeFileSync(join(folder, "elsewhere", "b.md"), "字");
    symlinkSync(join(folder, "elsewhere"), join(folder, "knowledge", "all", "link"), "junction");
    await expect(act("documents/delete", { path: "all/link/b.md" })).rejects.toThrow("behind a link");
    await expect(act("documents/delete", { path: "all/../../config.yaml" })).rejects.toThrow("no longer here");
    await expect(act("documents/delete", { conversation: GROUP, path: "all/a.md" })).rejects.toThrow("no longer here");
  });
});

it("adds, shows, judges and deletes stickers", async () => {
  const { act, read, world, folder, fetchFile } = await start();
  const learned = { hash: "h", conversation: GROUP, state: "local", name: "猫", caption: "" } as const;
  await world.engine.run((tx) => addSticker(tx, learned, { type: "text/html", bytes: Buffer.from("<b>") }));
  const picture = png();
  await expect(act("stickers/add", { name: "../笑", content: base64(picture) })).rejects.toThrow("400");
  await expect(act("stickers/add", { name: "笑", content: base64("<svg/>") })).rejects.toThrow("not a PNG");
  await act("stickers/add", { name: "笑死", content: base64(picture) });
  await expect(act("stickers/add", { name: "又笑", content: base64(picture) })).rejects.toThrow("already");
  expect(readdirSync(join(folder, "stickers"))).toEqual(["笑死.png"]);
  const shown = await fetchFile("stickers/picture?id=2");
  expect([shown.headers["content-type"], shown.rawPayload]).toEqual(["image/png", picture]);
  expect((await fetchFile("stickers/picture?id=1")).statusCode).toBe(409);

  await act("stickers/judge", { id: 1, state: "approved" });
  await act("stickers/delete", { id: 2 });
  expect((await read("stickers/list")).rows).toMatchObject([{ name: "猫", state: "approved" }]);
  expect(readdirSync(join(folder, "stickers"))).toEqual([]);
});

it("builds the persona model for no more than was shown, and leads from a claim to its records", async () => {
  const { act, read, world, fetchFile } = await start(seededWorld());
  const { calls } = await read("model/estimate");
  await note(world, "qq:private:7", "qq:7", "养鱼1", 1);
  await note(world, "qq:private:7", "qq:7", "养鱼2", 2);
  await expect(act("model/build", { calls })).rejects.toThrow("more than was shown");
  expect(world.model.consolidations).toEqual([]);
  await act("model/build", await read("model/estimate"));
  expect(await read("model/state")).toEqual({ builtAt: world.clock.now(), hasGaps: false, unfinished: null });

  const [volume] = (await read("model/patterns", { level: "volumes" })).rows;
  const [face] = (await read("model/evidence", { ref: volume.id })).rows;
  expect((await read("model/evidence", { ref: face.id })).rows.map(({ content }) => content)).toEqual([
    "浇花2",
    "浇花1",
  ]);
  const redacted = await fetchFile("model/download?as=json");
  expect([redacted.json().faces.length, redacted.body.includes("qq:20001")]).toEqual([4, false]);
  expect((await fetchFile("model/download?as=json&raw=true")).body).toContain("qq:20001");
  expect((await fetchFile("model/download?as=page")).body).toContain("浇花2+浇花1");
});

it("counts a chat's cost apart from the others'", async () => {
  const { read, world } = await start();
  await world.private(1, "在吗");
  await world.private(2, "在吗");
  const [{ tokens }] = await world.rows("calls");
  const { today, days } = await read("chat/cost", { id: "qq:private:1" });
  expect(days).toEqual([{ day: today, tokens, cost: 0 }]);
});

describe.skipIf(lacksChromium)("on a phone", () => {
  it("imports a card, and gives it to a chat with notes", async () => {
    const { visit, world, saved } = await start();
    await world.group(500, 1, "早");
    const tab = await visit("persona", { viewport: { width: 360, height: 740 } });
    await tab
      .getByLabel("Card")
      .setInputFiles({ name: "灯.json", mimeType: "application/json", buffer: Buffer.from(CARD) });
    await tab.getByText("阿灯守着灯塔").waitFor();
    await tab.getByLabel("Id", { exact: true }).fill("deng");
    await tab.getByRole("button", { name: "Import" }).click();
    await tab.getByText("阿灯 is imported").waitFor();
    expect(await tab.evaluate("document.documentElement.scrollWidth")).toBe(360);

    await tab.goto(tab.url().replace(/#.*/, `#/conversations?id=${GROUP}&controls=character`));
    await tab.locator(".talk").getByRole("combobox").selectOption("deng");
    await tab.getByRole("button", { name: "Save the character" }).click();
    for (const notes of ["禁止广告", "不聊政治"]) {
      await tab.getByRole("textbox", { name: "Notes" }).fill(notes);
      await tab.getByRole("button", { name: "Save the notes" }).click();
      await expect.poll(() => saved().bindings, { timeout: 10_000 }).toEqual([{ in: GROUP, character: "deng", notes }]);
      await expect.poll(() => tab.getByText("Saved, and in effect.").count(), { timeout: 10_000 }).toBe(2);
    }
  });

  it("builds the persona model, and follows a claim down to a record", async () => {
    const { visit, world } = await start(seededWorld());
    const tab = await visit("persona?tab=model", { viewport: { width: 360, height: 740 } });
    await tab.getByRole("button", { name: "See what a build costs" }).click();
    await tab.getByText(/an estimated \d+ calls/).waitFor();
    expect(world.model.consolidations).toEqual([]);
    await Promise.all([
      tab.waitForResponse(/model\/build/),
      tab.getByRole("button", { name: "Build", exact: true }).click(),
    ]);
    await world.settle();
    await tab.getByRole("link", { name: "浇花2+浇花1+遛狗2+遛狗1" }).click();
    await tab.getByRole("heading", { name: "Evidence" }).waitFor();
    for (const name of ["浇花2+浇花1", "浇花2"]) await tab.getByRole("link", { name, exact: true }).click();
    await tab.getByRole("heading", { name: "Sources" }).waitFor();
  });
});
