import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { Vault } from "../../../adapters/vault/vault.js";
import { forget } from "../../../src/forget/forget.js";
import { dayOf } from "../../../src/memory/wording.js";
import { scratchFolder } from "../../support/folder.js";
import { startWorld } from "../../support/world.js";

const HOSTILE = "![x](http://example.invalid/a) <img> [[链接]] ^r9 %%藏%%\u001b[2J \u202e \u009b\u2066\n- 第二行\\";

async function mirrored() {
  const world = await startWorld({ qq: { chattiness: 0 } });
  await world.learn(world.private(1, "一", { name: "../../名字" }), "住在北京", "养了猫", HOSTILE);
  const root = scratchFolder();
  const vault = new Vault(root, world.engine);
  await vault.syncAll();
  const path = (file = "sections/memory.md") => join(root, "people/qq-1", file);
  const read = (file?) => readFileSync(path(file), "utf8");
  const active = async () =>
    (await world.rows("records"))
      .filter(({ state, text }) => state === "active" && text !== HOSTILE)
      .map(({ text, authored }) => `${authored ? "*" : ""}${text}`);
  return { world, root, vault, path, read, active };
}

it("has a folder for each person and group, named by id, in which people's text stays text", async () => {
  const { world, root, vault, read, active } = await mirrored();
  await world.learn(world.group(500, 2, "二", { chatTitle: "C:\\群" }), "爱爬山", {
    document: "phrase",
    title: "稳了",
    text: "没问题",
  });
  await vault.syncAll();
  await vault.syncAll();
  const files = readdirSync(root, { recursive: true })
    .map((name) => String(name).replaceAll("\\", "/"))
    .filter((name) => name.endsWith(".md"));
  expect(files.sort()).toEqual([
    ...["entities/qq-2.md", "index.md", "log.md", "sections/phrase.md"].map((it) => `groups/qq-500/${it}`),
    ...["index.md", "log.md", "sections/memory.md"].map((it) => `people/qq-1/${it}`),
  ]);
  expect(read()).not.toMatch(/!\[x\]|(?<!\\)<img|\[\[|(?<!\\)\^r9|\n- 第二行/);
  expect(read()).not.toMatch(/[^\P{Cc}\n]|\p{Bidi_Control}/u);
  expect(read("index.md")).toContain("[sections/memory](sections/memory.md) (3)");
  expect(await active()).toEqual(["住在北京", "养了猫", "爱爬山", "没问题"]);
});

describe("the operator's edits come back as authored changes", () => {
  it.each([
    ["as typed", (text) => text],
    ["from Notepad", (text) => `\ufeff${text.replaceAll("\n", " \r\n")}`],
    ["with its front matter rewritten", (text) => text.replace(/written: (.*)/, 'tags: [人]\nwritten: "$1"')],
    ["without its front matter", (text) => text.replace(/^---.*?---\n/s, "")],
  ])("in a file saved %s", async (_, save) => {
    const { vault, path, read, active } = await mirrored();
    writeFileSync(
      path(),
      save(
        `${read()
          .replace("北京", "南京")
          .replace(/- 养了猫.*\n/, "")}* 会弹琴\n  而且弹得很好\n`,
      ),
    );
    expect(await vault.syncAll()).toEqual([]);
    await vault.syncAll();
    expect(await active()).toEqual(["*住在南京", "*会弹琴 而且弹得很好"]);
    expect(read("log.md")).toMatch(/r5 authored.*r2 retired/s);
  });

  it.each([
    ["a title", (text) => text.replace("**出差**", "**旅行**"), ["在北京", "旅行", "2031-02-03"]],
    ["a date", (text) => text.replace("2031-02-03", "2032-02-03"), ["在北京", "出差", "2032-02-03"]],
    ["the text above them", (text) => text.replace("- 在北京", "- 在南京"), ["在南京", "出差", "2031-02-03"]],
    [
      "the text, with their line gone",
      (text) => text.replace(/- 在北京 (.*)\n.*/, "- 在南京 $1"),
      ["在南京", null, null],
    ],
    ["a bullet typed above their line", (text) => text.replace("^r4\n", "^r4\n- 会弹琴\n"), ["会弹琴", null, null]],
  ])("to title and dates: %s", async (_, edit, expected) => {
    const { world, vault, path, read } = await mirrored();
    await world.learn(world.private(1, "二"), { text: "在北京", title: "出差", validTo: "2031-02-03" });
    await vault.syncAll();
    writeFileSync(path(), edit(read()));
    await vault.syncAll();
    await vault.syncAll();
    const added = (await world.rows("records")).slice(4);
    expect(added.map(({ text, title, validTo }) => [text, title, validTo && dayOf(validTo, "Asia/Shanghai")])).toEqual([
      expected,
    ]);
  });

  it("in a file that is added, renamed or deleted", async () => {
    const { world, vault, path, read, active } = await mirrored();
    writeFileSync(path("sections/我的笔记.md"), "# 笔记\n\n对花生过敏\n");
    renameSync(path(), path("sections/other.md"));
    await vault.syncSome(10);
    expect([await active(), read("sections/我的笔记.md")]).toEqual([
      ["住在北京", "养了猫", "*对花生过敏"],
      expect.stringContaining("- 对花生过敏 ^r4"),
    ]);
    rmSync(path());
    await vault.syncSome(10);
    await world.learn(world.private(1, "二"), "养了猫");
    expect(await active()).toEqual(["*对花生过敏"]);
  });

  it("from an editor that had an older copy open, without undoing what came since", async () => {
    const { world, vault, path, read, active } = await mirrored();
    const older = read();
    await world.learn(world.private(1, "二"), "后来学到的");
    await world.command((tx) => forget(tx, { record: 2 }));
    await vault.syncAll();
    writeFileSync(path(), older.replace("北京", "南京"));
    await vault.syncAll();
    expect(await active()).toEqual(["后来学到的", "*住在南京"]);
    expect(read()).not.toContain("养了猫");
  });
});

it("does not clobber a file that changes between being read and being written", async () => {
  const { world, root, path, read, active } = await mirrored();
  await world.learn(world.private(1, "二"), "后来学到的");
  let runs = 0;
  const run = (change) => {
    if (++runs === 3) writeFileSync(path(), read().replace("北京", "南京"));
    return world.engine.run(change);
  };
  const vault = new Vault(root, { run } as never);
  await vault.syncAll();
  expect([read().includes("南京"), read().includes("后来")]).toEqual([true, false]);
  await vault.syncSome(10);
  expect([await active(), read().includes("后来")]).toEqual([["养了猫", "后来学到的", "*住在南京"], true]);
});

it.each([
  ["not UTF-8", () => Buffer.from([0xd6, 0xd0, 0xce, 0xc4])],
  ["front matter", (text) => text.replace("written:", "written: [")],
  ["merge conflict", (text) => `${text}<<<<<<< mine\n`],
  ["its dates", (text) => text.replace(/> · r1 .*/, "$& · → 下周")],
  ["two entries", (text) => `${text}- 复制的 ^r1\n`],
])("names a broken file (%s), and leaves it and its records alone", async (why, spoil) => {
  const { world, vault, path, read, active } = await mirrored();
  const [good, broken] = [read(), Buffer.from(spoil(read()))];
  writeFileSync(path(), broken);
  await world.learn(world.private(1, "二"), "后来学到的");
  expect(await vault.syncAll()).toEqual([expect.stringMatching(new RegExp(`people/qq-1/sections/memory.md .*${why}`))]);
  expect([readFileSync(path()).equals(broken), await world.alerts()]).toEqual([true, ["vault:qq:private:1"]]);
  writeFileSync(path(), good);
  await vault.syncAll();
  expect([await active(), await world.alerts()]).toEqual([["住在北京", "养了猫", "后来学到的"], []]);
});

it("writes a vault that has gone altogether afresh, and empties a forgotten person's folder", async () => {
  const { world, root, vault, path, active } = await mirrored();
  rmSync(join(root, "people"), { recursive: true });
  await vault.syncAll();
  expect([await active(), existsSync(path())]).toEqual([["住在北京", "养了猫"], true]);
  await world.command((tx) => forget(tx, { person: "qq:1" }));
  await vault.syncAll();
  expect(readdirSync(root, { recursive: true }).filter((name) => String(name).endsWith(".md"))).toEqual([]);
});

it("keeps the operator's own lines, and an entry that is moved between files", async () => {
  const { world, root, vault, path, read, active } = await mirrored();
  const [line] = /- 养了猫.*\n/.exec(read());
  writeFileSync(path(), read().replace(line, ""));
  writeFileSync(
    path("sections/health.md"),
    `---\ntags: [健康]\n---\n## 不能吃\n- 虾\n\n> 我自己的备注\n\n## 其他\n${line}`,
  );
  await vault.syncAll();
  await vault.syncAll();
  expect(await active()).toEqual(["住在北京", "养了猫", "*虾"]);
  expect(read("sections/health.md")).toMatch(
    /tags: .*健康.*## 不能吃\n- 虾 \^r4\n.*不能吃.*> 我自己的备注\n\n## 其他\n- 养了猫 \^r2/s,
  );
  expect([Vault.clear(root), existsSync(path())]).toEqual([[], false]);
  expect(read("sections/health.md")).toMatch(/## 不能吃\n\n> 我自己的备注\n\n## 其他\n$/);
  expect((await world.rows("records")).at(-1).title).toBe("不能吃");
});
