import dns from "node:dns";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { startRig } from "./rig.js";

/** A name that is not loopback to the adapter. Here every name resolves to this machine. */
const remote = (keys) => (simulator) => ({ baseUrl: `http://model.test:${simulator.port}`, ...keys });

beforeEach(() => {
  for (const name of ["http_proxy", "https_proxy", "no_proxy"]) {
    vi.stubEnv(name, undefined).stubEnv(name.toUpperCase(), undefined);
  }
  vi.spyOn(dns, "lookup").mockImplementation((_name, options, done = options) =>
    process.nextTick(done, null, options.all ? [{ address: "127.0.0.1", family: 4 }] : "127.0.0.1", 4),
  );
});

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** Opens a tunnel once `admit` resolves to true. */
async function startProxy(admit = async () => true) {
  const tunnels = [];
  const server = createServer().on("connect", async (request, socket) => {
    tunnels.push(new Promise((closed) => socket.on("close", closed)));
    if (!(await admit())) return socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(Number(request.url.split(":")[1]), "127.0.0.1"), socket, () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const address = `127.0.0.1:${server.address().port}`;
  return { server, tunnels, address, url: `http://${address}` };
}

it("prefers the endpoint's proxy to the environment's", async () => {
  const [own, general] = [await startProxy(), await startProxy()];
  vi.stubEnv("HTTP_PROXY", general.url).stubEnv("NO_PROXY", "model.test");
  const { ask } = await startRig(remote({ proxy: own.url }));
  expect(await ask()).toHaveProperty("text");
  expect([own.tunnels.length, general.tunnels.length]).toEqual([1, 0]);
});

it.each([
  ["url", "", 1],
  ["address", "", 1],
  ["url", "other.test,model.test", 0],
])("takes the proxy's %s from HTTP_PROXY, with NO_PROXY=%s", async (form, noProxy, tunnels) => {
  const proxy = await startProxy();
  vi.stubEnv("HTTP_PROXY", proxy[form]).stubEnv("NO_PROXY", noProxy);
  const { ask } = await startRig(remote({}));
  expect(await ask()).toHaveProperty("text");
  expect(proxy.tunnels).toHaveLength(tunnels);
});

it.each(["127.0.0.1", "localhost"])("never uses one for %s", async (host) => {
  const proxy = await startProxy();
  vi.stubEnv("HTTP_PROXY", proxy.url);
  const { ask } = await startRig(({ port }) => ({ baseUrl: `http://${host}:${port}`, proxy: proxy.url }));
  expect(await ask()).toHaveProperty("text");
  expect(proxy.tunnels).toEqual([]);
});

it("counts a tunnel refused by HTTPS_PROXY as not sent", async () => {
  const proxy = await startProxy(async () => false);
  vi.stubEnv("HTTPS_PROXY", proxy.url);
  const { ask } = await startRig(({ port }) => ({ baseUrl: `https://model.test:${port}` }));
  expect((await ask()).failure.kind).toBe("busy");
  expect(proxy.tunnels).toHaveLength(1);
});

it("sends nothing through a tunnel that opens after the deadline", async () => {
  let admit: (admitted: boolean) => void;
  const proxy = await startProxy(() => new Promise((resolve) => (admit = resolve)));
  const { simulator, clock, ask } = await startRig(remote({ proxy: proxy.url, timeoutSeconds: 5 }));
  const completion = ask({ turn: "self" });
  await once(proxy.server, "connect");
  await clock.advance(5000);
  expect((await completion).failure.kind).toBe("busy");
  admit(true);
  await proxy.tunnels[0];
  expect(simulator.calls).toEqual([]);
});

it("names a proxy address that is not valid, without repeating it", async () => {
  vi.stubEnv("HTTP_PROXY", "http://me:s3cret@[");
  const { ask } = await startRig(remote({}));
  const { failure } = await ask();
  expect(failure.fix.en).toContain("HTTP_PROXY");
  expect(JSON.stringify(failure)).not.toContain("s3cret");
});
