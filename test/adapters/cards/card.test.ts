import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readCard } from "../../../adapters/cards/card.js";
import { toDefinition } from "../../../adapters/cards/convert.js";
import { expand } from "../../../adapters/cards/macros.js";
import { cardInPng } from "../../../adapters/cards/png.js";
import { definitionSchema } from "../../../src/ports/character.js";
import { loreFor } from "../../../src/prompt/lore.js";
import { scratchFolder } from "../../support/folder.js";
import { png, v1, v2, v3, zip } from "./cards.js";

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
    ["a zTXt chunk", png({ chara: v2() }, "zTXt")],
    ["an iTXt chunk", png({ chara: v2() }, "iTXt")],
    ["a compressed iTXt chunk", png({ ccv3: v3() }, "packedITXt")],
    ["a chunk without base64", png({ chara: JSON.stringify(v2()) }, "iTXt")],
    ["a .charx", zip({ "assets/card.json": v3({ name: "旧名" }), "card.json": v3() })],
    ["a zipped folder", zip({ "阿灯/card.json": v3() })],
    ["a JPEG with a zip behind it", Buffer.concat([Buffer.from("ffd8ffe0ffd9", "hex"), zip({ "card.json": v3() })])],
    ["a card with much that is never read", v2({ extensions: { script: "a".repeat(3_000_000) } })],
    [
      "Pygmalion's names",
      { char_name: "阿灯", char_persona: v1.description, world_scenario: "话少", example_dialogue: v1.mes_example },
    ],
    [
      "Agnai's own export",
      {
        kind: "character",
        name: "阿灯",
        description: "写给读者的话",
        persona: { kind: "text", attributes: { text: [v1.description] } },
        insert: { depth: 3, prompt: "话少" },
        sampleChat: v1.mes_example,
      },
    ],
    ["a card with a character's note", v2({ personality: "", extensions: { depth_prompt: { prompt: "话少" } } })],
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

describe("an import's notes", () => {
  it("name the fields, files and lorebook that it does without, and nothing that is empty", () => {
    const extensions = { fav: true, world: "群岛志", regex_scripts: [{ findRegex: "a" }], tavern_helper: {} };
    const card = v3({ extensions, creator: "某人", appearance: "高个子", alternate_greetings: ["早"], assets: [] });
    expect(read(zip({ "card.json": card, "module.risum": {} })).notes).toEqual([
      expect.stringMatching(/^Greetings/),
      expect.stringMatching(/lorebook that it does not hold: "群岛志".$/),
      expect.stringMatching(/: "appearance", "extensions.regex_scripts".$/),
      expect.stringMatching(/archive.*: "module.risum".$/),
    ]);
    expect(read(v2()).notes).toEqual([]);
  });

  it("name eight things of a kind and count the rest, in both languages", () => {
    const [{ zh, en }] = read(v2({ description: [..."abcdefghij"].map((name) => `{{${name}}}`).join("") })).notes;
    expect(zh).toMatch(/^不认识的宏保持原样："\{\{a\}\}"、.*"\{\{h\}\}" 等 10 项。$/);
    expect(en).toMatch(/"\{\{h\}\}" and 2 more\.$/);
  });

  it.each([
    "甲<% if (a > 1) { %>晴<% for (b of c) { %>风<% } %><% } else { %>雨<% } %>乙<%= d %>",
    "甲{{#if {{equal::{{getvar::a}}::1}}}}晴{{#when::b}}风{{/when}}{{/if}}乙",
    "甲{{if .a}}晴{{else}}雨{{/if}}乙",
  ])("name the template %s, of which no branch is kept", (description) => {
    const { definition, notes } = read(v2({ description }));
    expect(definition.background.passages[0].text).toBe("甲乙");
    expect(notes).toEqual([expect.stringMatching(/^Template code is not run.*"description"/)]);
  });
});

describe("a lorebook", () => {
  const bookOf = (entry, book = {}) =>
    read(v2({ character_book: { entries: [{ keys: ["港"], content: "旧事", ...entry }], ...book } }));
  const shownFor = ({ definition }, talks) =>
    talks.filter((talk) => loreFor(definitionSchema.parse(definition).background, talk, 1000).includes("旧事"));
  const TALKS = ["雾雨", "港", "港雾", "港雾雨"];
  const second = (selectiveLogic, keys = ["雾", "雨"]) => ({
    selective: true,
    secondary_keys: keys,
    extensions: { selectiveLogic },
  });

  it.each([
    [second(0), "港雾 港雾雨"],
    [second(1), "港 港雾"],
    [second(2), "港"],
    [second(3), "港雾雨"],
    [second("NOT_ANY"), "港"],
    [{ ...second(null), selectiveLogic: "2" }, "港"],
    [{ ...second(2), selective: false }, "港 港雾 港雾雨"],
    [second(3, [""]), "港 港雾 港雾雨"],
    [second(2, ["/(雾|雪)/"]), "港"],
    [{ content: "@@exclude_keys 雨, 雪\n\n旧事" }, "港 港雾"],
    [{ content: "@@exclude_keys_all 雾,雨\r\n旧事" }, "港 港雾"],
    [{ content: "@@additional_keys 雾\n@@additional_keys 雨\n@@@dont_activate\n旧事" }, "港雾雨"],
    [{ content: "@@exclude_keys 港\n旧事", constant: true }, "雾雨"],
    [{ keys: "雪，雨" }, "雾雨 港雾雨"],
    [{ keys: null, key: ["港"], keysecondary: ["雾"], selective: 1, selectiveLogic: 2 }, "港"],
    [{ keys: null, keywords: ["雨"], content: null, entry: "旧事" }, "雾雨 港雾雨"],
    [{ extensions: { probability: 0, useProbability: true } }, ""],
    [{ extensions: { probability: 0, useProbability: false, sticky: 0, group: "" } }, "港 港雾 港雾雨"],
  ])("follows %j", (entry, shown) => {
    const result = bookOf(entry);
    expect(shownFor(result, TALKS).join(" ")).toBe(shown);
    expect(result.notes).toEqual([]);
  });

  it.each([
    [second(7), /left out.*"港"/],
    [second(2, ["雾", "/雨+/"]), /patterns are not run.*left out/s],
    [second(3, ["雾", "/雨+/"]), /patterns are not run.*left out/s],
    [{ extensions: { delay_until_recursion: true } }, /left out/],
    [{ keys: ["港，雾"] }, /exactly as written: "港，雾"/],
    [{ disable: true }, /disables: 1/],
    [{ enabled: "false" }, /disables: 1/],
    [{ content: "@@risu_only 1\n@@@dont_activate\n旧事" }, /disables: 1/],
  ])("never shows %j, and says so", (entry, note) => {
    const result = bookOf(entry);
    expect(shownFor(result, TALKS)).toEqual([]);
    expect(result.notes.join("\n")).toMatch(note);
  });

  it("names each rule that it does not follow", () => {
    const extensions = { sticky: 2, group: "天气", scan_depth: 0, position: 4 };
    const { notes } = bookOf({ comment: "港口", extensions, content: "@@activate_only_after 3\n旧事" });
    expect(notes.map((note) => /rule (\S+) is not followed: "港口"/.exec(note)[1]).join(" ")).toBe(
      "sticky group scan_depth position @@activate_only_after",
    );
  });

  it("matches case and whole words where an entry or its book asks", () => {
    const talks = ["Cat", "cat", "Catch", "Catch一只Cat吧", "海港"];
    const shown = (entry, book = {}) => shownFor(bookOf({ keys: ["Cat", "港"], ...entry }, book), talks).join(" ");
    expect(shown({ extensions: { case_sensitive: true } })).toBe("Cat Catch Catch一只Cat吧 海港");
    expect(shown({ extensions: { match_whole_words: true } })).toBe("Cat cat Catch一只Cat吧 海港");
    expect(shown({}, { extensions: { risu_fullWordMatching: true } })).toBe("Cat cat Catch一只Cat吧 海港");
  });

  it.each([{ extensions: { probability: 20 } }, { constant: true, content: "@@probability 20\n旧事" }])(
    "shows %j about one time in five",
    (entry) => {
      const talks = Array.from({ length: 1000 }, (_, index) => `港${index}`);
      expect(shownFor(bookOf(entry), talks).length / 1000).toBeCloseTo(0.2, 1);
    },
  );

  it("may be an object by number, with numbers blank or in quotes", () => {
    const entries = { 3: { content: "后", insertion_order: "20", priority: "" }, 8: { content: "先", order: 5 } };
    expect(bookOf({}, { entries, scan_depth: " " }).definition.background).toMatchObject({
      scanDepth: 4,
      lore: [{ text: "先" }, { text: "后", priority: 20 }],
    });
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
    [
      "insertion_order is wrong: expected a number.",
      v2({ character_book: { entries: [{ insertion_order: "first" }] } }),
    ],
    ["it is a lorebook", { entries: { 0: { key: ["港"], content: "旧事" } } }],
    ["RisuAI has encrypted", png({ chara: "rcc||rccv1||a||b||c" })],
    ["no card.json", zip({ "a.png": whole })],
    ["zip that is damaged", zip({ "card.json": v3() }).subarray(0, 60)],
    ["unpacks to over 32 MiB", png({ chara: "A".repeat(33 << 20) }, "zTXt")],
    ["unpacks to over 32 MiB", zip({ "card.json": Buffer.alloc(33 << 20) })],
    ["has no name", v2({ name: " " })],
    ["over 2 MiB", v2({ description: "a".repeat(2_100_000) })],
  ])("is refused with: %s", (cause, content) => {
    expect(() => read(content)).toThrow(cause);
  });

  it("is refused as truncated wherever a PNG is cut", () => {
    for (let length = 8; length < whole.length; length++)
      expect(() => cardInPng(whole.subarray(0, length))).toThrow("truncated");
  });

  it("is not unpacked beyond the size that its zip claims", () => {
    const lying = zip({ "card.json": v3({ creator_notes: " ".repeat(1 << 20) }) });
    lying.writeUInt32LE(100, lying.indexOf("PK\x01\x02") + 24);
    expect(() => read(lying)).toThrow("card inside it is not JSON");
  });

  it("is refused unread when it is too large", () => {
    const file = fileOf(whole);
    truncateSync(file, 33 * 1024 * 1024);
    expect(() => readCard(file)).toThrow("over 32 MiB");
  });
});
