import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { loadConfig } from "../../config/load.js";
import { test as tryFilter } from "../../ops/cli/filter/filter.js";
import { engineSettings } from "../../ops/home/settings.js";
import { toSettings } from "../../ops/library/config.js";
import { watchConfig } from "../../ops/parts/live-config.js";
import { homeWith, load, refusal } from "../config/home.js";
import { FakeClock } from "../support/fake-clock.js";

const LISTED = "filter: { files: [words.txt] }";

describe("the filter's config", () => {
  it("is absent from the settings while it has nothing to catch", () => {
    expect(engineSettings(load("filter: { incoming: true }")).wordFilter).toBeUndefined();
  });

  it("takes numbers and a Chinese keyboard's commas", () => {
    expect(load("filter: { words: [六合彩，赌场, 0064] }").filter.words).toEqual(["六合彩", "赌场", "0064"]);
  });

  it("reads a list as Notepad saves it", () => {
    const list = "\ufeff# 赌博\r\n六合彩\u3000\r\n\r\n赌场 ＃ 注释\r\nC#语言";
    expect(load(LISTED, {}, { "words.txt": list }).listedWords).toEqual(["六合彩", "赌场", "C#语言"]);
  });

  it.each([
    [{}, "does not exist"],
    [{ "words.txt": Buffer.from("c1f9bacfb2ca", "hex") }, "is not UTF-8"],
    [{ "words.txt": Buffer.from("\ufeff六合彩", "utf16le") }, "is not UTF-8"],
    [{ "words.txt": `好\n${"六合彩,".repeat(60)}` }, "line 2: is over 200 characters"],
  ])("refuses a list that it cannot use (%#)", (files, why) => expect(refusal(LISTED, {}, files)).toContain(why));

  it.each([
    ["(a", "filter.patterns[1]: is not a regular expression (missing closing )"],
    ["a(?!b)", "lookahead"],
    ["(a)\\1", "backreference"],
    ["a|", "would catch everything"],
    ["a{1000}b{1000}c{1000}", "3000 at most"],
  ])("refuses the pattern %s", (pattern, why) => {
    expect(refusal({ filter: { patterns: ["好", pattern] } })).toContain(why);
  });

  it("is the library's too, but for files", () => {
    const { wordFilter } = toSettings({ filter: { words: ["六合彩"], patterns: ["\\d{5}"] } });
    expect([wordFilter.find(["六 合彩"]), wordFilter.find(["12345"])]).toEqual(["六合彩", "\\d{5}"]);
    expect(() => toSettings({ filter: { files: ["words.txt"] } } as never)).toThrow("files");
    expect(() => toSettings({ filter: { patterns: ["("] } })).toThrow("not a regular expression");
  });
});

it("a running bridge follows its lists, and keeps the old filter while one is missing", async () => {
  const home = homeWith({ "config.yaml": LISTED, "words.txt": "六合彩" });
  const clock = new FakeClock();
  let filter = engineSettings(loadConfig(home)).wordFilter;
  const changed = vi.fn(async (config) => {
    filter = engineSettings(config).wordFilter;
  });
  const refused = vi.fn();
  onTestFinished(watchConfig(home, clock, { changed, refused }).stop);
  async function save(name, text) {
    if (text === null) rmSync(join(home, name));
    else writeFileSync(join(home, name), text);
    await clock.advance(2000, async () => {});
  }

  const first = filter;
  await save("config.yaml", `${LISTED}\npacing: false`);
  expect(changed).toHaveBeenCalledOnce();
  expect(filter).toBe(first);
  await save("words.txt", "六合彩\n赌场");
  expect(filter.find(["赌场"])).toBe("赌场");
  await save("words.txt", null);
  await save("config.yaml", "filter: { files: [new.txt] }");
  expect(refused.mock.calls.map(([why]) => why.en.match(/\w+\.txt/)[0])).toEqual(["words.txt", "new.txt"]);
  expect(filter.find(["赌场"])).toBe("赌场");
  await save("new.txt", "彩票");
  expect([filter.find(["赌场"]), filter.find(["彩票"])]).toEqual([null, "彩票"]);
});

it("`filter test` says what is loaded, and which word matches", () => {
  vi.stubEnv("PERSONA_HOME", homeWith({ "config.yaml": LISTED, "words.txt": "六合彩\n---" }));
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => void [vi.unstubAllEnvs(), log.mockRestore()]);
  tryFilter(["六合", "彩"]);
  expect(log.mock.lastCall[0]).toMatch(/Words: 1,.*such as "---".\nCaught by: 六合彩$/);
  tryFilter(["你好"]);
  expect(log.mock.lastCall[0]).toContain("Nothing matches.");
});
