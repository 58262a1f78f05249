import { describe, expect, it, onTestFinished, vi } from "vitest";
import { BullMqQueue, checkRedis } from "../../workers/bullmq-queue.js";
import { LocalQueue } from "../../workers/local-queue.js";
import { startRedis } from "../support/redis.js";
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

async function bullMq(url, storeId = "one", errors = []) {
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const queue = new BullMqQueue({ url, storeId, log, onOutage: (fix) => fix && errors.push(fix) });
  onTestFinished(() => queue.close());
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

  it("is checked without showing its password", async (context) => {
    const redis = await startRedis(context, "--requirepass", "right");
    const as = (password) => redis.url.replace("//", `//:${password}@`);
    expect(await checkRedis(as("right"))).toBeNull();
    expect(await checkRedis(as("wrong"))).toBe("It refused the login. Correct the password in redisUrl.");
    await redis.stop();
    expect(await checkRedis(as("right"))).toMatch(/^It cannot be reached \(ECONNREFUSED\)/);
  });
});
