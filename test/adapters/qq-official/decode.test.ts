import fc from "fast-check";
import { expect, it } from "vitest";
import { decodeEvent } from "../../../adapters/qq-official/decode.js";
import { decodeFrame } from "../../../adapters/qq-official/link.js";
import { textOf } from "../../../src/base/segment.js";

const NOW = Date.UTC(2026, 2, 2, 4);
const RUNS = { seed: Number(process.env.SEED ?? 6), numRuns: 500 };
const [C2C, AT, ALL] = ["C2C_MESSAGE_CREATE", "GROUP_AT_MESSAGE_CREATE", "GROUP_MESSAGE_CREATE"];
const BASE = {
  id: "m1",
  author: { user_openid: "A1", member_openid: "A1" },
  group_openid: "G1",
  content: "hi",
  timestamp: "2026-03-02T11:59:00+08:00",
};
const decode = (type, fields = {}) => decodeEvent(type, { ...BASE, ...fields }, "10", NOW);
const segments = (type, fields) => decode(type, fields).message.segments;
const text = (text) => ({ kind: "text", text });
const media = (media, label?) => ({ kind: "media", media, label });
const SELF = { kind: "mention", speaker: "qq-official:10" };

it("keys people by app and openid, and groups by openid", () => {
  expect(decode(C2C).message).toMatchObject({
    chat: { kind: "private", peer: "10-A1" },
    speaker: { id: "qq-official:10-A1" },
    sentAt: NOW - 60_000,
  });
  expect(decode(AT).message.chat).toEqual({ kind: "group", peer: "G1" });
  expect(decode(AT, { group_openid: "../a:b" })).toEqual({ kind: "bad" });
});

it("does not let a time in the future lengthen a window", () => {
  expect(decode(AT, { timestamp: "2026-03-03T00:00:00Z" }).message.window.closesAt).toBe(NOW + 280_000);
});

it("reads listed mentions, keeps typed ones as text, and restores the bot's", () => {
  const mentions = [{ id: "B0", is_you: true }, { id: "C2" }, null];
  expect(segments(ALL, { content: "<@B0>问<@C2>和<@D3>吧", mentions })).toEqual([
    SELF,
    text("问"),
    { kind: "mention", speaker: "qq-official:10-C2" },
    text("和<@D3>吧"),
  ]);
  expect(segments(AT, { content: " " })).toEqual([SELF]);
});

it("reads faces and attachments", () => {
  const ext = Buffer.from('{"text":"微笑"}').toString("base64");
  const content = `<faceType=1,faceId="14",ext="${ext}">好<faceType=1,faceId="0",ext="?">`;
  const attachments = [
    { content_type: "image/png", filename: "0A1B.png" },
    { content_type: "voice", asr_refer_text: "晚安" },
    { content_type: "video/mp4" },
    { content_type: "file", filename: "作业\n.pdf" },
    7,
  ];
  expect(segments(C2C, { content, attachments })).toEqual([
    media("face", "微笑"),
    text("好"),
    media("face"),
    media("image"),
    media("voice", "晚安"),
    media("video"),
    media("file", "作业 .pdf"),
    media("other"),
  ]);
});

it("links to pictures, and to voice that QQ has not transcribed", () => {
  const voice = { content_type: "voice", url: "https://a.invalid/silk", voice_wav_url: "https://a.invalid/wav" };
  const attachments = [{ content_type: "image/png", url: "a.invalid/1" }, { ...voice, asr_refer_text: "晚安" }, voice];
  expect(decode(AT, { attachments }).message.attachments).toEqual([
    { segment: 2, url: "https://a.invalid/1" },
    { segment: 4, url: "https://a.invalid/wav" },
  ]);
});

it("loses no words that are not a known tag", () => {
  const pieces = fc.array(fc.oneof(fc.constantFrom("<", "<@", "<@A1>", ">", "\n", "faceType"), fc.string()));
  const property = fc.property(pieces, (all) => {
    const content = all.join("");
    expect(textOf(segments(C2C, { content }))).toBe(content.trim());
  });
  fc.assert(property, RUNS);
});

it("makes a usable message or a refusal of any field's value", () => {
  const optional = ["attachments", "mentions", "message_type", "msg_elements", "message_scene", "timestamp"];
  const field = fc.constantFrom(...Object.keys(BASE), ...optional);
  const property = fc.property(fc.constantFrom(C2C, AT, ALL), field, fc.jsonValue(), (type, key, value) => {
    const { kind, message } = decode(type, { [key]: value });
    if (kind === "bad") return void expect(optional).not.toContain(key);
    expect(message.segments.length).toBeGreaterThan(0);
    expect(message.chat.peer).toMatch(/^[\w-]+$/);
    expect([message.sentAt, message.window.closesAt].every(Number.isSafeInteger)).toBe(true);
  });
  fc.assert(property, RUNS);
});

it("never throws on arbitrary bytes or events", () => {
  const type = fc.constantFrom(C2C, ALL, "FRIEND_DEL", "GROUP_MSG_REJECT", "MESSAGE_AUDIT_PASS", "constructor");
  const property = fc.property(fc.uint8Array(), type, fc.jsonValue(), (bytes, t, d) => {
    expect(decodeFrame(Buffer.from(bytes))).toBeUndefined();
    const frame = decodeFrame(Buffer.from(JSON.stringify({ op: 0, t, d })));
    expect(decodeEvent(frame.t, frame.d, "10", NOW).kind).toBe(t === "constructor" ? "ignored" : "bad");
  });
  fc.assert(property, RUNS);
});
