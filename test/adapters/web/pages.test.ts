import { once } from "node:events";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { mainText } from "../../../adapters/web/main-text.js";
import { readPage } from "../../../adapters/web/pages.js";
import { built } from "../../../ops/home/built.js";
import { startSite } from "../../simulators/web.js";
import { FakeClock } from "../../support/fake-clock.js";

const GBK = Buffer.from("b6e0c8e2", "hex"); // 多肉
const BIG5 = Buffer.from("a668a6d7", "hex");
const join = (...pieces) => Buffer.concat(pieces.map((it) => Buffer.from(it)));
const html = (source) => mainText({ bytes: Buffer.from(source), isHtml: true });

const read = (url, allowHosts, clock = new FakeClock()) =>
  readPage({ allowHosts, program: built("adapters/web/child.js") }, url, clock, new AbortController().signal);
const failure = (words) => ({ problem: expect.objectContaining({ en: expect.stringContaining(words) }) });

describe("a page's main text", () => {
  const line = "多肉怕涝，盆土干透了再浇，一次浇透，夏天少浇，冬天更少。".repeat(4);

  it.each([
    ["whole", (body) => `<!doctype html><html><head><title>浇水</title></head><body>${body}</body></html>`],
    ["without the tags that may be left out", (body) => `<!doctype html><title>浇水</title>${body}`],
  ])("keeps its paragraphs, and not its menus, scripts or comments: %s", (_, wrap) => {
    const body = `<nav><a href="/">首页</a></nav><script>spy()</script><article><!-- 注 -->${`<p>${line}</p>`.repeat(6)}</article>`;
    expect(html(wrap(body))).toEqual({ title: "浇水", text: Array(6).fill(line).join("\n") });
  });

  it("is its description where scripts would fill it in", () => {
    expect(html('<title>视频</title><meta name="description" content="简介"><div id="app"></div>').text).toBe("简介");
    expect(html("").text).toBe("");
  });

  it("is found in a WeChat article, which is hidden until its script runs", () => {
    expect(html(`<div id="js_content" style="visibility: hidden;"><p>${line}</p></div>`).text).toBe(line);
  });

  it.each([
    ["the header, before the meta tag", join('<meta charset="utf-8"><p>', BIG5), "big5"],
    ["a meta tag", join('<meta http-equiv="Content-Type" content="text/html; charset=big5"><p>', BIG5), undefined],
    ["a meta tag that says gb2312", join('<meta charset="gb2312"><p>', GBK), undefined],
    ["a late meta tag", join(`<!--${" ".repeat(3000)}--><meta charset="big5"><p>`, BIG5), undefined],
    ["a BOM, before the header", Buffer.from("\ufeff<p>多肉", "utf16le"), "gb2312"],
    ["nothing, as UTF-8", join("<p>多肉"), "nonsense"],
    ["nothing, as GBK", join("<p>", GBK), undefined],
  ])("is decoded by %s", (_, bytes, charset) => {
    expect(mainText({ bytes, charset, isHtml: true }).text).toBe("多肉");
  });
});

describe("fetching a page", () => {
  it("follows a redirect, unpacks, and decodes as the header says", async () => {
    const headers = { "content-type": 'text/html; charset="Big5"', "content-encoding": "br" };
    const { url, host } = await startSite((response, request) =>
      request.url === "/short"
        ? response.writeHead(302, { location: "/long" }).end()
        : response.writeHead(200, headers).end(brotliCompressSync(join("<title>t</title><p>", BIG5))),
    );
    expect(await read(`${url}/short`, [host])).toEqual({ title: "t", text: "多肉" });
  });

  it("reaches no private host that is not allowed, by a redirect either", async () => {
    const inner = await startSite((response) => response.end("inside"));
    const outer = await startSite((response) => response.writeHead(302, { location: inner.url }).end());
    for (const { url } of [inner, outer]) expect(await read(url, [outer.host])).toEqual(failure("web.allowHosts"));
    expect([outer.requests.length, inner.requests]).toEqual([1, []]);
  });

  it.each([
    ["larger than 3 MB", 200, { "content-encoding": "gzip" }, gzipSync(Buffer.alloc(4 * 1024 * 1024))],
    ["not a page", 200, { "content-type": "image/png" }, "x"],
    ["more than 5 times", 302, { location: "/again" }, ""],
    ["no text", 200, { "content-type": "text/html" }, "<script>app()</script>"],
  ])("says why it cannot: %s", async (why, status, headers, body) => {
    const { url, host } = await startSite((response) => response.writeHead(status, headers).end(body));
    expect(await read(url, [host])).toEqual(failure(why));
  });

  it("gives up on a page that never ends", async () => {
    const { url, host, server } = await startSite((response) => response.write("x"));
    const clock = new FakeClock();
    const page = read(url, [host], clock);
    await once(server, "request");
    await clock.advance(15_000);
    expect(await page).toEqual(failure("over 15 s"));
  });
});
