import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { link } from "../../../../src/chat/people.js";
import { humanText } from "../../../../src/features/persona-model/human.js";
import { RAW, redactedView } from "../../../../src/features/persona-model/redact.js";
import { snapshotSchema } from "../../../../src/features/persona-model/schema.js";
import { snapshotText } from "../../../../src/features/persona-model/snapshot.js";
import { correct, knownRecord } from "../../../../src/memory/authoring.js";
import { startWorld } from "../../../support/world.js";
import { build, echo, note, seededWorld, snapshotOf, textOf } from "./seed.js";

describe("the snapshot", () => {
  it("matches its golden files", async () => {
    const world = await seededWorld();
    await world.store.write((db) => db.updateTable("meta").set({ value: "fixed" }).where("key", "=", "id").execute());
    await world.learn(world.private(20001, "打给我"), "20001 的电话是 13800138000");
    await world.engine.run(async (tx) => correct(tx, await knownRecord(tx, "r7"), { text: "别打电话 ![图](x) <b>" }));
    await world.engine.run((tx) => link(tx, "qq:20001", "bilibili:880001"));
    for (const day of [3, 2]) await note(world, "self", null, `看云${day}`, day);
    world.model.remember = echo;
    await build(world);
    const sight = { db: world.store.db, view: await redactedView(world.store) };
    const text = await textOf(snapshotText(sight, world.clock.now()));
    const { stats, lines, points } = snapshotSchema.parse(JSON.parse(text));
    expect([stats.points, stats.evolution_lines + stats.relation_lines]).toEqual([points.length, lines.length]);
    expect(text).not.toMatch(/2000[12]|880001|13800138000|:500/);
    await expect(text).toMatchFileSnapshot("golden/snapshot.golden");
    await expect(await textOf(humanText(sight, world.settings.persona))).toMatchFileSnapshot("golden/HUMAN.md");
    expect((await snapshotOf(world)).points[6].content).toBe("20001 的电话是 13800138000");
  });

  it("says that nothing has formed in an empty store", async () => {
    const world = await startWorld({ persona: { language: "en" } });
    expect(await snapshotOf(world)).toMatchObject({ root: null, points: [], build: { status: "not_built" } });
    const human = await textOf(humanText({ db: world.store.db, view: RAW }, world.settings.persona));
    expect(human).toMatch(/No build has finished.*Still forming/s);
  });

  it("has a current JSON Schema in the docs", async () => {
    const current = z.toJSONSchema(snapshotSchema);
    const file = new URL("../../../../docs/persona-model.schema.json", import.meta.url);
    if (process.env.WRITE_SCHEMA) writeFileSync(file, JSON.stringify(current));
    expect(JSON.parse(readFileSync(file, "utf8"))).toEqual(current);
  });
});

describe("redaction", () => {
  it("takes out what identifies or opens, in either width, and leaves ordinary text", async () => {
    const world = await startWorld();
    await world.group(500, 20001, "在吗");
    const view = await redactedView(world.store);
    const [person, group] = [view.id("qq:20001").slice(3), view.id("qq:group:500")];
    const cases = {
      "电话13800138000，或 +86 138-0013-8000": "电话[phone]，或 [phone]",
      "１３８００１３８０００ 和 １３８　００１３　８０００": "[phone] 和 [phone]",
      "座机 (010) 6552-9988，分机号 65529988": "座机 [phone]，分机号 [number]",
      "寄到 a.b+c@example.com。ａ＠ｅｘａｍｐｌｅ．ｃｎ": "寄到 [email]。[email]",
      "身份证11010519491231002X，护照 E12345678": "身份证[id]，护照 [id]",
      "卡号 6222 0212 3456 7890 123": "卡号 [card]",
      "用 sk-abc-20001-defgh 吧，密码是hunter2，apiKey: abcd": "用 [key] 吧，密码是[key]，apiKey: [key]",
      "0123456789abcdef0123456789abcdef": "[key]",
      "https://me:pass@example.com/a/b": "https://[key]@example.com/a/b",
      "在 C:\\Users\\张 三\\照片.png，或：/home/li/日记 和 ~/notes": "在 [path]，或：[path] 和 [path]",
      "qq:20001 是 QQ20001，即２０００１，在 qq:group:500": `qq:${person} 是 QQ${person}，即${person}，在 ${group}`,
      "2026-05-01 12:30 的电话 13800138000": "2026-05-01 12:30 的电话 [phone]",
    };
    for (const [text, expected] of Object.entries(cases)) expect.soft(view.text(text)).toBe(expected);
    const plain =
      "２０２６年花了 15000 元（500 块定金），2020-2024 喜欢/讨厌/无感 and/or，turkey is nice，https://b23.tv/a/b";
    expect(view.text(plain)).toBe(plain);
    const other = await redactedView((await startWorld()).store);
    expect(other.id("qq:group:500")).not.toBe(group);
  });
});
