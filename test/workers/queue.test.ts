import { Redis } from "ioredis";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { RANKS } from "../../src/ports/queue.js";
import { BullMqQueue, checkRedis } from "../../workers/bullmq-queue.js";
import { LocalQueue } from "../../workers/local-queue.js";
import { freePort } from "../simulators/napcat.js";
import { posingAs, startRedis } from "../support/redis.js";
import { later } from "../support/stand-ins.js";

const until = (holds) => vi.waitUntil(holds, { timeout: 20_000, interval: 5 });

/** Rings may be lost, as before a connection is up, so this rings as the sweep does until one gets through. */
async function roundTrip(queue, name = "probe") {
  let isHeard = false;
  const serving = queue.serve(name, 1, async () => {
    isHeard = true;
  });
  await until(() => queue.ring(name, "probe") ?? isHeard);
  await serving.stop();
}

function watched(url, storeId, onOutage) {
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const queue = new BullMqQueue({ url, storeId, log, onOutage });
  onTestFinished(() => queue.close());
  return queue;
}

async function bullMq(url, storeId = "one", errors = []) {
  const queue = watched(url, storeId, (fix) => fix && errors.push(fix));
  await roundTrip(queue);
  return queue;
}

/** Serves a queue with jobs that run until `gate` is given. */
function held(queue, name, concurrency) {
  const [started, gate] = [[], later()];
  const serving = queue.serve(name, concurrency, async (key) => {
    started.push(key);
    await gate;
  });
  return { started, gate, serving };
}

describe.each([
  ["in the process", async () => new LocalQueue()],
  ["on BullMQ", async (context) => bullMq((await startRedis(context)).url)],
])("the queue %s", (_, open) => {
  it("runs each queue's keys in order, whatever they look like", async (context) => {
    const queue = await open(context);
    const keys = ["qq:private:20001", "42", "群 {聊}"];
    const served = ["decide", "consolidate", "outbox-qq"].map((name) => {
      for (const key of keys) queue.ring(name, `${key}${name === "decide" ? "" : name}`);
      const { started, gate } = held(queue, name, 1);
      gate.give();
      return started;
    });
    await until(() => served.flat().length === 9);
    expect(served).toEqual(["", "consolidate", "outbox-qq"].map((name) => keys.map((key) => key + name)));
  });

  it("runs the best rank first, also for a key that was waiting or running with a worse one", async (context) => {
    const queue = await open(context);
    const { started, gate } = held(queue, "decide", 1);
    queue.ring("decide", "running", RANKS.stranger);
    await until(() => started.length === 1);
    for (const key of ["first", "second", "raised"]) queue.ring("decide", key, RANKS.stranger);
    queue.ring("decide", "known", RANKS.known);
    for (const key of ["raised", "running"]) queue.ring("decide", key, RANKS.owner);
    await roundTrip(queue, "second-probe");
    gate.give();
    await until(() => started.includes("second"));
    expect(started.slice(1, 6)).toEqual(["raised", "running", "known", "first", "second"]);
  });

  it("merges rings of a waiting key, and runs a running key once more, after", async (context) => {
    const queue = await open(context);
    const { started, gate } = held(queue, "decide", 2);
    for (const key of "ab") queue.ring("decide", key);
    await until(() => started.length === 2);
    for (const key of "aaaccc") queue.ring("decide", key);
    await roundTrip(queue, "second-probe");
    expect(started).toEqual(["a", "b"]);
    gate.give();
    await until(() => started.length >= 4);
    queue.ring("decide", "z");
    await until(() => started.includes("z"));
    expect(started.toSorted()).toEqual([..."aabcz"]);
  });

  it("stops by finishing what runs and starting nothing else", async (context) => {
    const queue = await open(context);
    const { started, gate, serving } = held(queue, "decide", 1);
    for (const key of "ab") queue.ring("decide", key);
    await until(() => started.length === 1);
    const stopped = vi.fn();
    const stopping = serving.stop().then(stopped);
    await roundTrip(queue, "second-probe");
    expect(stopped).not.toHaveBeenCalled();
    gate.give();
    await stopping;
    await roundTrip(queue, "third-probe");
    expect(started).toEqual(["a"]);
  });
});

describe("Redis", () => {
  it("keeps two homes apart", async (context) => {
    const { url } = await startRedis(context);
    const [one, two] = [await bullMq(url, "one"), await bullMq(url, "two")];
    const { started, gate } = held(two, "decide", 1);
    gate.give();
    one.ring("decide", "theirs");
    await roundTrip(one, "second-probe");
    two.ring("decide", "ours");
    await until(() => started.length > 0);
    expect(started).toEqual(["ours"]);
  });

  it("going down is reported once, and coming back empty resumes work", async (context) => {
    const redis = await startRedis(context);
    const errors = [];
    const queue = await bullMq(redis.url, "one", errors);
    const { started, gate } = held(queue, "decide", 1);
    gate.give();
    await redis.stop();
    await until(() => queue.ring("decide", "a") ?? errors.length > 0);
    await redis.start();
    await until(() => queue.ring("decide", "a") ?? started.length > 0);
    expect(errors).toEqual([expect.stringContaining("cannot be reached")]);
  });

  it.for([
    ["too old", [], /^Its version is too old \(3\.2\.1\)/],
    ["a cluster", ["--cluster-enabled", "yes", "--cluster-port", "PORT"], /^It is a cluster/],
    ["full", ["--maxmemory", "1"], /^It is out of memory/],
    ["a replica", ["--replicaof", "127.0.0.1", "PORT"], /^It is a read-only replica/],
    ["without scripts", ["--rename-command", "eval", ""], /^It refuses the queue's commands \(ERR\)/],
    ["guarded", "--user default on nopass ~other* +@all".split(" "), /^Its user lacks a permission/],
  ] as const)("that is %s fails the check, and is reported at the start", async ([kind, flags, words], context) => {
    const port = String(await freePort());
    const redis = await startRedis(context, ...flags.map((flag) => flag.replace("PORT", port)));
    const url = kind === "too old" ? await posingAs("3.2.1", redis.url) : redis.url;
    const fix = await checkRedis(url);
    expect(fix.en).toMatch(words);
    expect(fix.zh).not.toMatch(/[a-z] [a-z]/);
    const told = [];
    held(
      watched(url, "one", (it) => told.push(it)),
      "decide",
      1,
    );
    await until(() => told.length > 0);
    expect(told).toEqual([fix]);
  });

  it.for([
    ["fills up", ["config", "set", "maxmemory", "1"], ["config", "set", "maxmemory", "0"], "out of memory"],
    ["holds a wrong key", ["set", "persona-one:decide:id", "x"], ["del", "persona-one:decide:id"], "refuses"],
  ] as const)("that %s meanwhile is reported until it is mended", async ([, harm, mend, words], context) => {
    const { url } = await startRedis(context);
    const [told, admin] = [[], new Redis(url)];
    onTestFinished(() => admin.disconnect());
    const queue = watched(url, "one", (fix) => told.push(fix));
    const { started, gate } = held(queue, "decide", 1);
    gate.give();
    await until(() => told.length > 0);
    await admin.call(harm[0], ...harm.slice(1));
    await until(() => queue.ring("decide", "a") ?? told.length > 1);
    await admin.call(mend[0], ...mend.slice(1));
    await until(() => queue.ring("decide", "a") ?? (told.length > 2 && started.length > 0));
    expect(told).toEqual([null, expect.stringContaining(words), null]);
  });

  it("is checked without showing its password", async (context) => {
    const redis = await startRedis(context, "--requirepass", "right");
    const as = (password) => redis.url.replace("//", `//:${password}@`);
    expect(await checkRedis(as("right"))).toBeNull();
    expect(await checkRedis(as("wrong"))).toEqual("It refused the login. Correct the password in redisUrl.");
    await redis.stop();
    expect((await checkRedis(as("right"))).en).toMatch(/^It cannot be reached \(ECONNREFUSED\)/);
  });
});
