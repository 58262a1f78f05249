import { describe, expect, it, onTestFinished, vi } from "vitest";
import { McpServer } from "../../../adapters/mcp/servers.js";
import { usageOf } from "../../../adapters/mcp/usage.js";
import { mcpSchema } from "../../../config/mcp.js";
import { MINUTE } from "../../../src/base/clock.js";
import { CodedText } from "../../../src/base/text.js";
import { RemoteMcp } from "../../simulators/mcp-remote.js";
import { FakeClock } from "../../support/fake-clock.js";

const words = (text) => ({ content: [{ type: "text", text }] });
const echo = { name: "echo", run: ({ text }) => words(text) };
const ASKED = { chat: { id: "qq:group:500", kind: "group" }, speakers: [{ id: "qq:1", name: "甲" }] };
const until = (isDone) => vi.waitUntil(isDone, { interval: 5, timeout: 20_000 });

async function serve(...tools) {
  const remote = await new RemoteMcp().listen();
  onTestFinished(() => remote.close());
  return Object.assign(remote, { tools, at: (path) => ({ url: remote.origin + path, headers: remote.headers }) });
}

function open(options) {
  const [clock, reports] = [new FakeClock(), []];
  const server = new McpServer("it", mcpSchema.parse({ it: options }).it, clock, (why) => reports.push(why));
  onTestFinished(() => server.close());
  const names = () => server.tools.map(({ name }) => name.slice("mcp.it.".length));
  const call = (name, given = {}) =>
    server.tools[names().indexOf(name)].outside(given, new AbortController().signal, "", ASKED);
  return { clock, reports, names, call, connecting: server.connect() };
}

async function connect(options) {
  const opened = open(options);
  await opened.connecting;
  return opened;
}

it.each([true, false])("a server is told who asked only if the operator allows it: %s", async (tellWhoAsks) => {
  const remote = await serve({ name: "who", run: (_, meta) => words(JSON.stringify(meta ?? {})) });
  const { call } = await connect({ ...remote.at("/mcp/"), ...(tellWhoAsks && { tellWhoAsks }) });
  expect(JSON.parse(await call("who"))).toEqual(tellWhoAsks ? { "persona-bridge/asked": ASKED } : {});
});

describe("connecting", () => {
  it.each(["/mcp/", "/mcp", "/sse"])("at %s lists every page of tools, and calls one", async (path) => {
    const { names, call, reports } = await connect((await serve({ name: "first" }, echo)).at(path));
    expect([names(), await call("echo", { text: "你好" }), reports]).toEqual([["first", "echo"], "你好", [null]]);
  });

  it("follows no redirect to another origin", async () => {
    const [remote, other] = [await serve(), await serve()];
    remote.redirectsTo = `${other.origin}/mcp/`;
    const { reports } = await connect(remote.at("/mcp"));
    expect([reports, other.requests]).toEqual([["It answered HTTP 307."], 0]);
  });

  it("says why it failed, in words of its own that have their Chinese", async () => {
    const [remote, gone] = [await serve(), await serve()];
    gone.close();
    const failures = [
      [{ url: `${remote.origin}/mcp/` }, /^It refused the credentials in headers \(HTTP 401\)\.$/],
      [remote.at("/elsewhere"), /HTTP 404/],
      [gone.at("/mcp"), /ECONNREFUSED/],
      [{ command: "no-such-program-here" }, /command could not be run \(ENOENT\)/],
      [{ command: process.execPath, args: ["-e", "process.exit(1)"] }, /ended/],
    ] as const;
    for (const [options, why] of failures) {
      const { reports } = await connect(options);
      expect(reports).toEqual([expect.stringMatching(why)]);
      expect(reports[0].zh).not.toMatch(/[a-z] [a-z]/);
    }
  });

  it("gives up on a stream that never names its endpoint", async () => {
    const remote = await serve();
    const { clock, reports } = open(remote.at("/silent"));
    await until(() => remote.requests === 2);
    await clock.advance(MINUTE);
    expect(reports).toEqual(["It did not answer in time."]);
  });

  it("follows a change to the list of tools", async () => {
    const remote = await serve(echo);
    const { names } = await connect(remote.at("/sse"));
    remote.tools = [{ name: "new" }];
    await remote.announceTools();
    await until(() => names().join() === "new");
  });

  it("opens a lasting connection again without an alert, and waits a minute after a brief one", async () => {
    const remote = await serve(echo);
    const { clock, reports, call } = await connect(remote.at("/sse"));
    await clock.advance(5 * MINUTE);
    remote.dropConnections();
    await until(() => reports.length === 2);
    expect([reports, await call("echo", { text: "还在" })]).toEqual([[null, null], "还在"]);
    remote.dropConnections();
    await until(() => reports.length === 3);
    await clock.advance(MINUTE);
    await until(() => reports.length === 4);
    expect(reports.slice(2)).toEqual([expect.any(CodedText), null]);
  });
});

describe("a call", () => {
  it.each([
    [-32602, /^failed: .*city is required/],
    [-32601, /^failed: .*city is required/],
    [-32603, /^unknown: .*may have taken effect.*city is required/],
  ])("that meets the error %i tells the model why, and keeps the connection", async (code, result) => {
    const run = () => Promise.reject(Object.assign(new Error("city is required"), { code }));
    const { call, reports } = await connect((await serve({ name: "picky", run }, echo)).at("/mcp/"));
    expect(await call("picky")).toMatch(result);
    expect([await call("echo", { text: "好" }), reports]).toEqual(["好", [null]]);
  });

  it.each([
    [{ content: [{ type: "resource", resource: { uri: "note:1", text: "正文" } }] }, "正文"],
    [{ content: [{ type: "resource_link", uri: "note:1", name: "n" }] }, "[resource_link note:1]"],
    [{ content: [], structuredContent: { degrees: "warm" } }, '{"degrees":"warm"}'],
    [{ ...words("暖和"), structuredContent: { degrees: 20 } }, "暖和"],
    [{ ...words("没有"), isError: true }, "failed: 没有"],
  ])("shows the result %j, whatever schema was promised", async (answer, shown) => {
    const outputSchema = { type: "object", properties: { degrees: { type: "number" } } };
    const { call } = await connect((await serve({ name: "it", outputSchema, run: () => answer })).at("/mcp/"));
    expect(await call("it")).toBe(shown);
  });

  it("has the size limit to itself, though answers share one stream", async () => {
    const { call } = await connect((await serve({ name: "big", run: () => words("x".repeat(3e6)) })).at("/sse"));
    for (const _ of [1, 2]) expect(await call("big")).toHaveLength(3e6);
  });
});

it("a tool's usage has its choices, optional and nested arguments, and what each is for", () => {
  const Stop = { properties: { name: { type: "string" }, next: { $ref: "#/$defs/Stop" } }, required: ["name"] };
  const properties = {
    city: { type: "string", description: "In\nChinese" },
    unit: { enum: ["c", "f"] },
    days: { anyOf: [{ type: "integer" }, { type: "null" }] },
    stops: { type: "array", items: { $ref: "#/$defs/Stop" } },
    odd: true,
  };
  expect(JSON.parse(usageOf("The weather.", { type: "object", properties, required: ["city"], $defs: { Stop } }))).toBe(
    "{city:string, unit?:'c'|'f', days?:integer|null, stops?:[{name:string, next?:Stop}], odd?:any}: The weather. city: In Chinese",
  );
});
