import { readFileSync } from "node:fs";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { parse } from "yaml";
import { configSchema } from "../../../config/schema.js";
import { SECOND } from "../../../src/base/clock.js";
import { BullMqQueue } from "../../../workers/bullmq-queue.js";
import { CONSOLE_TOKEN, consoleOf } from "../../support/console.js";
import { scratchFolder } from "../../support/folder.js";
import { startRedis } from "../../support/redis.js";
import { startWorld } from "../../support/world.js";

const headers = { authorization: `Bearer ${CONSOLE_TOKEN}` };

async function start() {
  const world = await startWorld();
  await world.private(20001, "我养了一只橘猫", { name: "阿橘" });
  const { app } = await consoleOf(world);
  return { world, app, scrape: async () => (await app.inject({ url: "/metrics", headers })).body };
}

describe("/metrics", () => {
  it("gives the store's numbers, saved or not, and nothing from a chat", async () => {
    const { world, app, scrape } = await start();
    const text = await scrape();
    expect(text.split("\n")).toEqual(
      expect.arrayContaining([
        'persona_outbox_bubbles{state="delivered"} 1',
        'persona_connector_online{connector="qq"} 1',
        'persona_work{kind="decide",state="due"} 0',
        'persona_messages_total{direction="in"} 1',
        'persona_tokens_total{purpose="control",model="main"} 1000',
        "# TYPE persona_reply_latency_seconds histogram",
        'persona_reply_latency_seconds_bucket{le="+Inf"} 1',
        "persona_reply_latency_seconds_count 1",
      ]),
    );
    expect(text).not.toMatch(/20001|70001|橘/);

    await app.listen({ host: "127.0.0.1", port: 0 });
    await world.pass(20 * SECOND);
    expect(await world.rows("figures")).not.toEqual([]);
    const counters = (all) => all.split("\n").filter((line) => /_(total|bucket)/.test(line));
    expect(counters(await scrape())).toEqual(counters(text));
  });

  it("has a sample for every metric and label that the example alerts name", async () => {
    const { scrape } = await start();
    const samples = (await scrape()).split("\n");
    const { groups } = parse(readFileSync(new URL("../../../ops/deploy/alerts.yml", import.meta.url), "utf8"));
    const named = groups[0].rules.flatMap(({ expr }) => [...expr.matchAll(/(persona_\w+)(?:\{(\w+="\w+"))?/g)]);
    expect(named.length).toBeGreaterThan(5);
    const isServed = ([, name, label = ""]) =>
      samples.some((line) => line.split(/[{ ]/)[0] === name && line.includes(label));
    expect(named.filter((each) => !isServed(each)).map(([whole]) => whole)).toEqual([]);
  });
});

describe("/queues", () => {
  it("leads to the page without Redis", async () => {
    const { app } = await start();
    expect((await app.inject({ url: "/queues", headers })).headers.location).toBe("/#/queues");
  });

  it("is a closed, read-only board with Redis, which says so when Redis is down", async (test) => {
    const redis = await startRedis(test);
    const world = await startWorld();
    const queue = new BullMqQueue({ url: redis.url, storeId: "test", log: world.log, onOutage() {} });
    onTestFinished(() => queue.close());
    const config = configSchema.parse({
      console: { token: CONSOLE_TOKEN },
      redisUrl: redis.url,
      connectors: [{ type: "onebot", id: "qq", listen: 6199, token: "never-listened-on" }],
    });
    const home = { folder: scratchFolder(), config, settings: world.settings, store: world.store };
    const { app, routes } = await consoleOf(world, { home, queue });
    await vi.waitUntil(() => queue.inspect([]));
    queue.ring("decide", "qq:private:20001");

    await vi.waitFor(async () =>
      expect((await app.inject({ url: "/queues/api/queues", headers })).json().queues).toMatchObject([
        { name: "decide", counts: { prioritized: 1 }, readOnlyMode: true },
        { name: "consolidate" },
        { name: "outbox-qq" },
        { name: "outbox-console" },
      ]),
    );
    const page = await app.inject({ url: "/queues", headers });
    expect([page.statusCode, page.body.match(/https?:\S+/g)]).toEqual([200, null]);
    expect(page.headers["content-security-policy"]).toContain("script-src 'self';");
    expect((await app.inject({ method: "PUT", url: "/queues/api/queues/decide/empty", headers })).statusCode).toBe(405);
    const boards = routes.filter(({ url, method }) => url.startsWith("/queues") && [method].flat().includes("GET"));
    const statuses = await Promise.all(boards.map(async ({ url }) => (await app.inject({ url })).statusCode));
    expect(new Set(statuses)).toEqual(new Set([401]));

    await redis.stop();
    await vi.waitUntil(() => !queue.inspect([]));
    expect((await app.inject({ url: "/queues", headers })).json().error).toMatch(/Redis is down/);
    const visited = await app.inject({ url: "/queues", headers: { ...headers, accept: "text/html" } });
    expect(visited.headers.location).toBe("/#/queues");
  });
});
