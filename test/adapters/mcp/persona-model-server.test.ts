import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { sql } from "kysely";
import { describe, expect, it, onTestFinished } from "vitest";
import { personaModelServer } from "../../../adapters/mcp/persona-model-server.js";
import { openSqliteStore } from "../../../adapters/sqlite/store.js";
import { correct, knownRecord } from "../../../src/memory/authoring.js";
import { build, GROUP, note, seededWorld } from "../../src/features/persona-model/seed.js";
import { prepareBridge } from "../../support/bridge.js";

async function connect(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    expect(Buffer.byteLength(content[0].text)).toBeLessThanOrEqual(64 * 1024);
    return isError ? { error: content[0].text } : JSON.parse(content[0].text);
  };
  async function all(name, args) {
    const items = [];
    for (let cursor: string | undefined; cursor !== null; ) {
      const page = await call(name, { ...args, cursor });
      expect(page.items.length).toBeLessThanOrEqual(100);
      items.push(...page.items);
      cursor = page.next_cursor;
    }
    return items;
  }
  return { client, call, all, ids: async (name, args) => (await all(name, args)).map(({ id }) => id) };
}

async function serve(world) {
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  await personaModelServer(world.store).connect(theirs);
  return connect(ours);
}

describe("the MCP server", () => {
  it("gives the official client 50,000 points over stdio, page by page", async () => {
    const { home } = await prepareBridge();
    const store = await openSqliteStore(join(home, "persona.db"));
    await store.write((db) =>
      sql`with recursive n(i) as (select 1 union all select i + 1 from n where i < 50000)
        insert into records (conversation, document, text, state, authored, promoted, "createdAt")
        select ${GROUP}, 'memory', '电话 ' || (13800000000 + i), 'active', 0, 0, i from n`.execute(db),
    );
    await store.close();
    const bin = fileURLToPath(new URL("../../../dist/bin/main.js", import.meta.url));
    const { call, all } = await connect(
      new StdioClientTransport({ command: process.execPath, args: [bin, "mcp"], env: { PERSONA_HOME: home } }),
    );
    expect(await call("overview")).toMatchObject({ stats: { points: 50_000 }, build: { status: "not_built" } });
    const points = await all("page", { section: "points" });
    expect(points).toHaveLength(50_000);
    expect(points.find(({ id, content }, at) => id !== `r${at + 1}` || content !== "电话 [phone]")).toBeUndefined();
  });

  it("keeps pages within their bytes, loses nothing between them, and changes nothing", async () => {
    const world = await seededWorld();
    await build(world);
    for (let count = 0; count < 12; count++) await note(world, GROUP, null, "长".repeat(4000), 0);
    await note(world, GROUP, null, "\u0001".repeat(4000), 0, { title: "\u0001".repeat(4000) });
    await world.engine.run(async (tx) => correct(tx, await knownRecord(tx, "r1"), { text: "改了" }));
    await world.settle();
    const before = await world.dump();
    const { client, call, all, ids } = await serve(world);
    const points = await all("page", { section: "points" });
    expect(points.map(({ truncated }) => truncated === true)).toEqual([...Array(18).fill(false), true, false]);
    const { stats } = await call("overview");
    expect(new Set(await ids("page", { section: "lines", limit: 1 })).size).toBe(1 + stats.relation_lines);
    expect(await ids("evidence", { ref: "v3", limit: 1 })).toEqual(["f1", "f2"]);
    for (const bad of [{ limit: 101 }, { cursor: "x" }, { section: "full" }])
      expect((await call("page", { section: "points", ...bad })).error).toContain(Object.keys(bad)[0]);
    expect((await client.listTools()).tools.map(({ annotations }) => annotations.readOnlyHint)).toEqual(
      Array(4).fill(true),
    );
    expect(await world.dump()).toBe(before);
  });

  it("resolves evidence as it stood, and lets no search confirm redacted text", async () => {
    const world = await seededWorld();
    await world.learn(world.private(20001, `${"啊".repeat(494)}13800138000`), "她的电话 13800138000");
    const as_of = new Date(world.clock.now()).toISOString();
    await world.pass(1000);
    await world.engine.run(async (tx) => correct(tx, await knownRecord(tx, "r7"), { text: "她换了电话" }));
    const { call, ids } = await serve(world);

    const now = await call("evidence", { ref: "receipt7" });
    expect(now.of).toMatchObject({ id: "r7", status: "superseded", history: ["r8"] });
    expect(now.items[0].content).toMatch(/啊\[phone…$/);
    expect(JSON.stringify(now)).not.toMatch(/138001|20001/);
    const then = await call("evidence", { ref: "r7", as_of });
    expect(then.of).toMatchObject({ status: "active", superseded_by: null, ended_at: null, history: [] });
    expect(await call("evidence", { ref: "r8", as_of })).toEqual({ error: "The model has no r8 at that time." });

    expect(await ids("search", { query: "她 电话", limit: 1 })).toEqual(["r7", "r8"]);
    expect(await ids("search", { query: "电话", as_of })).toEqual(["r7"]);
    for (const query of ["13800138000", "电话 13800", "20001", "%"])
      expect(await call("search", { query })).toEqual({ items: [], next_cursor: null });
  });
});
