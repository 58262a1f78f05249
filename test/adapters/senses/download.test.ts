import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, it, onTestFinished } from "vitest";
import { isPublic } from "../../../adapters/http/guard.js";
import { createDownloader } from "../../../adapters/senses/download.js";
import { FakeClock } from "../../support/fake-clock.js";

async function serve(handle) {
  const paths = [];
  const server = createServer((request, response) => {
    paths.push(request.url);
    handle(response, request.url);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = Object(server.address());
  return { server, paths, port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}/a?rkey=secret` };
}

function downloader(allowHosts, clock = new FakeClock()) {
  const { download, close } = createDownloader({ allowHosts, maxMegabytes: 1, downloadSeconds: 10 }, clock);
  onTestFinished(close);
  return (url) => download(url, new AbortController().signal);
}

const refusal = (words) => ({ problem: expect.stringContaining(words) });

describe("the address rule", () => {
  it("passes only public addresses", () => {
    const v4 = ["0.0.0.0", "10.1.2.3", "100.64.0.1", "127.8.8.8", "169.254.1.1", "172.31.0.1", "192.168.1.1"];
    const v6 = ["::", "::1", "fe80::1", "fd00::1", "ff02::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"];
    expect([...v4, ...v6, "255.255.255.255", "a.invalid", ""].filter(isPublic)).toEqual([]);
    const open = ["203.0.113.9", "172.32.0.1", "100.128.0.1", "2001:db8::1"];
    expect(open.filter(isPublic)).toEqual(open);
  });
});

describe("downloading", () => {
  it("never connects to a private address, however it is written", async () => {
    const { paths, port } = await serve((response) => response.end("inside"));
    const download = downloader([]);
    for (const host of ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
      expect(await download(`http://${host}:${port}/`)).toEqual(refusal("senses.allowHosts"));
    expect(paths).toEqual([]);
  });

  it("follows a redirect only to a host that is allowed too", async () => {
    const inner = await serve((response) => response.end("inside"));
    const outer = await serve((response) => response.writeHead(302, { location: inner.url }).end());
    expect(await downloader([outer.host])(outer.url)).toEqual(refusal("private address"));
    expect(inner.paths).toEqual([]);
    expect(await downloader(["127.0.0.1"])(outer.url)).toEqual({ bytes: Buffer.from("inside") });
  });

  it.each([
    ["not http or https", (response) => response.writeHead(302, { location: "data:image/png,x" }).end()],
    ["more than 3 times", (response) => response.writeHead(302, { location: "/again" }).end()],
    ["HTTP 400", (response) => response.writeHead(400).end("expired")],
    ["larger than 1 MB", (response) => response.write(Buffer.alloc(1024 * 1024 + 1))],
    ["could not be fetched", (response) => response.destroy()],
  ])("names the cause, and not the URL: %s", async (cause, handle) => {
    const { host, url } = await serve(handle);
    const result = await downloader([host])(url);
    expect(result).toEqual(refusal(cause));
    expect(JSON.stringify(result)).not.toContain("secret");
  });

  it("gives up on a body that never ends", async () => {
    const { server, host, url } = await serve((response) => response.write("x"));
    const clock = new FakeClock();
    const result = downloader([host], clock)(url);
    await once(server, "request");
    await clock.advance(10_000);
    expect(await result).toEqual(refusal("senses.downloadSeconds"));
  });
});
