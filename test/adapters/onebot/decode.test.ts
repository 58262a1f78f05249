import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { decodeFrame, MAX_FRAME_BYTES } from "../../../adapters/onebot/decode.js";
import { chatOf, isOwn, toIncoming } from "../../../adapters/onebot/row.js";
import { at, text } from "../../simulators/napcat-account.js";

const NOW = Date.UTC(2026, 4, 1);
const EVENT = { post_type: "message", message_type: "private", message_id: 5, user_id: 81001, message: "嗨" };
const decode = (json) => decodeFrame(Buffer.from(JSON.stringify(json)), NOW);
const row = (fields) => decode({ ...EVENT, ...fields }).row;
const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));

describe("segments", () => {
  const card = { prompt: "[分享]城南旧书市", meta: { news: { title: "城南旧书市", desc: "周日开张", token: "t0k" } } };
  const forwarded = [
    { sender: { nickname: "甲" }, message: [text("几点")] },
    { sender: { nickname: "乙" }, message: "[CQ:image,file=a]" },
  ];

  it.each([
    ["face", { id: 14, raw: { faceText: "/微笑" }, resultId: null }, "face", "微笑"],
    ["face", { id: "9" }, "face", "大哭"],
    ["face", { id: 0, raw: { faceText: null } }, "face", "惊讶"],
    ["face", { id: 178, raw: { faceText: "" } }, "face", "斜眼笑"],
    ["face", { id: 9999, raw: { faceText: "/新来的" } }, "face", "新来的"],
    ["face", { id: 17 }, "face", undefined],
    ["mface", { summary: "[摸头]", url: "https://a.invalid" }, "sticker", "[摸头]"],
    ["image", { emoji_id: "9f", summary: "[摸头]" }, "sticker", "[摸头]"],
    ["image", { subType: 1 }, "sticker", undefined],
    ["image", { file: "a.jpg", url: "", sub_type: 0 }, "image", undefined],
    ["record", { path: "C:\\a.amr" }, "voice", undefined],
    ["video", null, "video", undefined],
    ["file", { file: "课表.xlsx", file_size: 20 }, "file", "课表.xlsx"],
    ["forward", { id: "7400000000000000001" }, "forward", undefined],
    ["forward", { id: "1", content: forwarded }, "forward", "甲: 几点 / 乙: [image]"],
    ["json", { data: JSON.stringify(card) }, "share", "[分享]城南旧书市 · 周日开张"],
    ["json", { data: "{broken" }, "share", undefined],
    ["json", { data: JSON.stringify({ ...card, extra: nested(40) }) }, "share", undefined],
    ["xml", { data: '<msg brief="[链接]"><title size="3">招新</title></msg>' }, "share", "[链接] · 招新"],
    ["markdown", { content: "# 今日\n运势" }, "other", "# 今日 运势"],
    ["keyboard", { rows: [{}] }, "other", "keyboard"],
    ["poke", { type: "1", id: "1" }, "other", "poke"],
    ["shake", {}, "other", "poke"],
    ["dice", { result: 6 }, "other", "dice: 6"],
    ["rps", {}, "other", "rock-paper-scissors"],
    ["location", { title: "东站" }, "other", "location: 东站"],
    ["teleport", { data: { to: [] } }, "other", "teleport"],
    ["at", { qq: "nobody" }, "other", "mention"],
  ])("reads %s %j as %s, and keeps the text beside it", (type, data, media, label) => {
    expect(row({ message: [{ type, data }, text("看")] }).segments).toEqual([
      { kind: "media", media, label },
      { kind: "text", text: "看" },
    ]);
  });

  it("says where media can be had, and never by a path", () => {
    const image = (url) => ({ type: "image", data: { url } });
    const voice = { type: "record", data: { file: "a.amr", url: "C:\\a.amr" } };
    const message = [text("看"), text("图"), image("https://a.invalid/1"), image("file:///a.png"), voice];
    expect(row({ message }).attachments).toEqual([
      { segment: 1, url: "https://a.invalid/1" },
      { segment: 3, handle: "5 a.amr" },
    ]);
  });

  it("tells a mention of everyone from one of a person", () => {
    expect(row({ message: [at("all"), { type: "at", data: { qq: 70001 } }] }).segments).toEqual([
      { kind: "mention_all" },
      { kind: "mention", speaker: "qq:70001" },
    ]);
  });

  it("joins array text and takes it literally", () => {
    const { segments, quotes } = row({ message: [text("&amp;"), { type: "reply", data: { id: -3 } }, text("[CQ:a]")] });
    expect([segments, quotes]).toEqual([[{ kind: "text", text: "&amp;[CQ:a]" }], "-3"]);
  });

  it.each([
    ["<&ÿÿ5@>红衣", "红衣"],
    ["<%ĀĀ\u0007Ù>渐变<$ǿĀC\u0016>", "渐变"],
    ["<$ÿĀ\n>>换行", "换行"],
    ["<$ÿĀ\u0001\u0002>\u202e\u3164", "本名"],
    ["<$100>的<&_&>", "<$100>的<&_&>"],
  ])("reads the card %j as %j", (card, name) => {
    expect(row({ sender: { card, nickname: "本名" } }).name).toBe(name);
  });

  it("caps labels and names without cutting a character", () => {
    const long = "😀".repeat(1000);
    const { name, segments } = row({ sender: { card: long }, message: [{ type: "file", data: { file: long } }] });
    expect([name, segments[0].label]).toEqual(["😀".repeat(64), "😀".repeat(200)]);
  });
});

describe("rows", () => {
  it.each([
    [{ card: "名片", nickname: "昵称" }, "名片"],
    [{ card: "", nickname: "昵称" }, "昵称"],
    [{ card: null, nickname: "临时会话" }, ""],
    [null, ""],
  ])("names the sender %j as %j", (sender, name) => {
    expect(row({ sender }).name).toBe(name);
  });

  it.each([
    [1_770_000_000, 1_770_000_000_000],
    [1_770_000_000_123, 1_770_000_000_123],
    ["1770000000", 1_770_000_000_000],
    [undefined, NOW],
  ])("reads the time %j", (time, sentAt) => {
    expect(row({ time }).sentAt).toBe(sentAt);
  });

  it.each([
    [{ message_seq: 5, real_seq: "88" }, "88"],
    [{ message_seq: 5 }, undefined],
    [{ message_seq: 88 }, "88"],
  ])("finds the true sequence in %j", (fields, sequence) => {
    expect(row(fields).sequence).toBe(sequence);
  });

  it.each([
    ["NapCat's inbound", { user_id: "4000000001", target_id: 4000000001 }, false, "4000000001"],
    ["Lagrange's inbound", { target_id: 70001 }, false, "81001"],
    ["a temporary", { sub_type: "group", group_id: 9100 }, false, "81001"],
    ["a flagged own", { post_type: "message_sent", user_id: 70001, target_id: 81001 }, true, "81001"],
    ["an unflagged own", { user_id: 70001, target_id: 81001 }, true, "81001"],
  ])("places %s private message", (_, fields, own, peer) => {
    expect([isOwn(row(fields), "70001"), chatOf(row(fields), "70001")]).toEqual([own, { kind: "private", peer }]);
  });
});

describe("limits", () => {
  it("allows nesting of 32 and no more, and does not count brackets in text", () => {
    expect(decode({ ...EVENT, message: `\\"${"[".repeat(99)}`, extra: nested(31) }).kind).toBe("message");
    expect(decode({ ...EVENT, extra: nested(32) }).kind).toBe("bad");
  });

  it("refuses an oversized answer, but says which call it was for", () => {
    const answer = { status: "ok", data: "x".repeat(MAX_FRAME_BYTES), echo: "17" };
    expect(decode(answer)).toEqual({ kind: "bad", echo: "17" });
  });

  it("refuses a flood of segments", () => {
    expect(decode({ ...EVENT, message: Array(1_000_000).fill(0) }).kind).toBe("bad");
  });

  it("never throws, and keeps good text whatever lies beside it", () => {
    const keys = ["qq", "id", "data", "content", "raw", "summary", "file", "result", "title"];
    const segment = fc.oneof(
      fc.jsonValue({ maxDepth: 3 }),
      fc.record({
        type: fc.constantFrom("at", "reply", "face", "image", "json", "xml", "forward", "markdown", "file", "dice"),
        data: fc.dictionary(fc.constantFrom(...keys), fc.oneof(fc.jsonValue({ maxDepth: 3 }), fc.json())),
      }),
    );
    const optional = fc.constantFrom("time", "sender", "group_name", "target_id", "real_seq", "message_seq", "self_id");
    const property = fc.property(
      fc.array(segment),
      fc.dictionary(optional, fc.jsonValue({ maxDepth: 3 })),
      fc.uint8Array(),
      (junk, fields, bytes) => {
        const { segments, sentAt } = row({ ...fields, message: [text("留下"), ...junk] });
        expect(segments[0]).toEqual({ kind: "text", text: "留下" });
        expect(Number.isSafeInteger(sentAt)).toBe(true);
        expect(decodeFrame(Buffer.from(bytes), NOW).kind).toBe("bad");
      },
    );
    fc.assert(property, { seed: 11, numRuns: 300 });
  });
});

it.each([
  [{ message: "[自动回复] 在开会" }, true],
  [{ user_id: 2854196310 }, true],
  [{ message: "这不是[自动回复]" }, undefined],
])("knows an away message and QQ's group keeper for machines: %j", (fields, isAutomatic) => {
  expect(toIncoming(row(fields), { kind: "private", peer: "1" }).isAutomatic).toBe(isAutomatic);
});
