import { describe, expect, it } from "vitest";
import { decodePrivate } from "../../../../adapters/bilibili/decode.js";
import { decodeContent, wireMessage } from "../../../../adapters/onebot/segments.js";
import { addressesIn, normalAddress } from "../../../../src/features/web/addresses.js";

const allows = (text, url) => addressesIn(text).includes(normalAddress(url));

describe("an address in someone's words", () => {
  it.each([
    ["看https://example.com/a?b=1这个是啥", "https://example.com/a?b=1"],
    ["【标题】 https://example.com/a，快看", "https://example.com/a"],
    ["“https://example.com/a”😀", "https://example.com/a"],
    ["see (https://example.com/a_(b)).", "https://example.com/a_(b)"],
    ["https://example.com/a,看看", "https://example.com/a"],
    ["https://example.com和https://example.org/b", "https://example.org/b"],
    ["https://example.com/item/多肉。好看", "https://example.com/item/%E5%A4%9A%E8%82%89"],
    ["https://example.com/item/多肉/12这个", "https://example.com/item/多肉/12"],
    ["HTTPS://Example.com:443#top", "https://example.com/"],
    ["戳example.com/Ab1", "https://example.com/Ab1"],
    ["www.example.com", "www.example.com"],
  ])("is found in %s", (text, url) => expect(allows(text, url)).toBe(true));

  it.each([
    "https://example.com/ab?c=1&d=2",
    "https://example.com/ab?c=",
    "https://example.com/ab",
    "https://example.com/AB?c=1",
    "http://example.com/ab?c=1",
    "https://x.example.com/ab?c=1",
    "https://secret@example.com/ab?c=1",
    "https://example.com:8443/ab?c=1",
    "https://example.com/ab?c=1看",
  ])("is not %s", (url) => expect(allows("https://example.com/ab?c=1看看", url)).toBe(false));
});

describe("a share card", () => {
  const json = (view) => ({ data: JSON.stringify({ prompt: "[分享]", meta: { detail_1: view } }) });

  it.each([
    ["json", json({ url: "m.q.qq.com/a/s/1", qqdocurl: "https://b23.tv/a" }), "https://b23.tv/a"],
    ["json", json({ jumpUrl: "https://example.com/a" }), "https://example.com/a"],
    ["json", json({ jumpUrl: "mqqapi://card" }), undefined],
    ["xml", { data: '<msg brief="b" url="https://example.com/?a=1&amp;b=2"/>' }, "https://example.com/?a=1&b=2"],
    ["share", { title: "t", url: "https://example.com/a" }, "https://example.com/a"],
  ])("on QQ keeps its address: %s %j", (type, data, url) => {
    expect(decodeContent(wireMessage.parse([{ type, data }]), "1").segments[0].url).toBe(url);
  });

  it.each([
    ["7", { source: 5, id: 1, bvid: "BV1a" }, "https://www.bilibili.com/video/BV1a"],
    ["7", { source: 6, id: 12 }, "https://www.bilibili.com/read/cv12"],
    ["9", { id: "bili1", jump_uri: "https://mall.bilibili.com/a" }, "https://mall.bilibili.com/a"],
    ["14", { source: "直播", url: "https://live.bilibili.com/1" }, "https://live.bilibili.com/1"],
  ])("on Bilibili keeps its address: %s %j", (msg_type, card, url) => {
    const row = { sender_uid: "1", msg_key: "2", msg_type, timestamp: "1700000000", content: JSON.stringify(card) };
    expect(decodePrivate(row).segments[0].url).toBe(url);
  });
});
