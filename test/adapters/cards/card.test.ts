import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readCard } from "../../../adapters/cards/card.js";
import { toDefinition } from "../../../adapters/cards/convert.js";
import { expand } from "../../../adapters/cards/macros.js";
import { cardInPng } from "../../../adapters/cards/png.js";
import { definitionSchema } from "../../../src/character/definition.js";
import { scratchFolder } from "../../support/folder.js";
import { png, v1, v2, v3 } from "./cards.js";

function fileOf(content) {
  const file = join(scratchFolder(), "card");
  writeFileSync(file, Buffer.isBuffer(content) || typeof content === "string" ? content : JSON.stringify(content));
  return file;
}

const read = (content) => toDefinition(readCard(fileOf(content)).card, { user: "对方" });

describe("a card", () => {
  it.each([
    ["V1", v1],
    ["V1 saved by Notepad", `\ufeff${JSON.stringify(v1)}`],
    ["V2 with stale flat copies", { ...v2({ scenario: null, character_book: null }), name: "旧名" }],
    ["V3", v3()],
    ["a PNG", png({ Chara: v2() })],
    ["a PNG with both chunks", png({ ccv3: v3(), chara: v2({ name: "旧名" }) })],
  ])("is read from %s", (_, content) => {
    const { definition } = read(content);
    expect(definitionSchema.parse(definition)).toEqual(definition);
    expect(definition).toMatchObject({
      name: "阿灯",
      background: {
        passages: [{ text: "阿灯守着一座灯塔。" }, { text: "话少" }],
        examples: ["对方: 冷吗\n阿灯: 还行", "对方: 晚安\n阿灯: 嗯"],
      },
    });
  });

  it("goes by its nickname, on one line, and answers to its name", () => {
    expect(read(v3({ nickname: "小\n灯" })).definition).toMatchObject({ name: "小 灯", aliases: ["阿灯"] });
  });

  it("has its lorebook put in order, and is told what will not be used", () => {
    const entries = [
      { keys: ["海", "/wave+/i"], content: "@@depth 4\n{{char}}怕海", insertion_order: 9, use_regex: true },
      { keys: [], content: "灯是绿的{{time}}", constant: true, insertion_order: 1, secondary_keys: ["无关"] },
      { keys: ["船"], content: "有条件", selective: true, secondary_keys: ["/x/"], insertion_order: 10 },
      { keys: ["猫"], content: "停用", enabled: false },
    ];
    const { definition, notes } = read(v3({ character_book: { entries, scan_depth: 2 } }));
    expect(definition.background).toMatchObject({
      scanDepth: 2,
      lore: [
        { text: "灯是绿的{{time}}", always: true, alsoKeys: [] },
        { text: "阿灯怕海", keys: ["海"], priority: 9 },
        { text: "有条件", keys: [] },
      ],
    });
    expect(notes.join("\n")).toMatch(/disables: 1.*"\/wave\+\/i", "\/x\/".*"\{\{time\}\}"/s);
  });

  it.each([
    ["{{original}}a{{// x}}{{comment: x}}{{hidden_key:x}}", /^a$/],
    ["{{reverse:灯塔🌊}}", /^🌊塔灯$/u],
    ["{{random:a\\,b,a\\,b}} {{pick::c,d::c,d}}", /^a,b c,d$/],
    ["{{roll:d6}} {{roll:1}} {{roll:100}}", /^[1-6] 1 \d+$/],
    ["{{random:{{char}},<bot>}}", /^\$&$/],
  ])("expands %s, the same each time", (text, result) => {
    const once = () => expand(text, { char: "$&", user: "对方" }, new Set());
    expect(once()).toMatch(result);
    expect(once()).toBe(once());
  });
});

describe("what is no card", () => {
  const whole = png({ chara: v2() });

  it.each([
    ["no character card in it", png()],
    ["wrong checksum", Buffer.from(whole).fill("A", 90, 94)],
    ["truncated", Buffer.from(whole).fill(0xff, 8, 12)],
    ["neither a PNG nor JSON", Buffer.from([0xff, 0xd8, 0xff, 0xe0])],
    ["not valid JSON", '{"name":'],
    ["JSON, but no character card", "null"],
    ["spec is neither", { ...v2(), spec: "chara_card_v9" }],
    ["character_book.entries.0.keys", v2({ character_book: { entries: [{ keys: 3 }] } })],
    ["has no name", v2({ name: " " })],
    ["over 2 MiB", v2({ description: "a".repeat(2_100_000) })],
  ])("is refused with: %s", (cause, content) => {
    expect(() => read(content)).toThrow(cause);
  });

  it("is refused as truncated wherever a PNG is cut", () => {
    for (let length = 8; length < whole.length; length++)
      expect(() => cardInPng(whole.subarray(0, length))).toThrow("truncated");
  });

  it("is refused unread when it is too large", () => {
    const file = fileOf(whole);
    truncateSync(file, 33 * 1024 * 1024);
    expect(() => readCard(file)).toThrow("over 32 MiB");
  });
});
