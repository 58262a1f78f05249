import { setTimeout as pause } from "node:timers/promises";
import { Queue as BullQueue, Worker } from "bullmq";
import { Redis } from "ioredis";
import type { CodedText } from "../src/base/index.js";
import { type Log, type Queue, RANKS, type Rank, type Serving } from "../src/ports/index.js";
import { RedisWatch } from "./redis-health.js";

export { checkRedis } from "./redis-health.js";

export interface BullMqOptions {
  url: string;
  /** Keeps two homes on one Redis from taking each other's jobs. */
  storeId: string;
  log: Log;
  /** Called with the cause and the fix when Redis is down or unfit, and with null when it serves. */
  onOutage(fix: CodedText | null): void;
}

const RECONNECT_MS = 500;

/** The work row says what is owed, so a job need neither be kept nor ever fail. A dead worker's jobs move on in 3 s. */
const WORKER = {
  lockDuration: 2000,
  stalledInterval: 1000,
  maxStalledCount: 1_000_000,
  runRetryDelay: RECONNECT_MS,
  removeOnComplete: { count: 0 },
  removeOnFail: { count: 0 },
};

/** The queue that several processes share. While Redis is down rings are dropped, and the sweep repeats them later. */
export class BullMqQueue implements Queue {
  readonly #prefix: string;
  readonly #ringing: Redis;
  readonly #working: Redis;
  readonly #queues = new Map<string, BullQueue>();
  readonly #workers = new Set<Worker>();
  readonly #log: Log;
  readonly #watch: RedisWatch;
  #isClosed = false;

  constructor({ url, storeId, log, onOutage }: BullMqOptions) {
    const retryStrategy = (): number => RECONNECT_MS;
    this.#prefix = `persona-${storeId}`;
    this.#log = log;
    this.#ringing = new Redis(url, { retryStrategy, enableOfflineQueue: false, maxRetriesPerRequest: 0 });
    this.#working = new Redis(url, { retryStrategy, maxRetriesPerRequest: null }).on("error", () => {});
    this.#watch = new RedisWatch(this.#ringing, onOutage);
  }

  /** A job cannot be moved up, so a ring with a better rank adds another, and the one that runs later finds nothing owed. */
  ring(name: string, key: string, rank: Rank = RANKS.known): void {
    if (this.#ringing.status !== "ready") return;
    this.#queue(name)
      .add(name, { key }, { priority: rank, deduplication: { id: `${rank} ${key}`, keepLastIfActive: true } })
      .catch((error) => this.#note(error));
  }

  serve(name: string, concurrency: number, run: (key: string) => Promise<void>): Serving {
    const running = new Set<Promise<void>>();
    let isStopped = false;
    const work = async ({ data }: { data: { key: string } }): Promise<void> => {
      if (isStopped) return;
      const done = run(data.key);
      running.add(done);
      await done;
      running.delete(done);
    };
    let worker: Worker | undefined;
    // A worker that starts on a Redis that BullMQ rejects retries without ever yielding, and freezes the process.
    void this.#watch.fit.then(() => {
      if (isStopped || this.#isClosed) return;
      worker = new Worker(name, work, { ...WORKER, concurrency, connection: this.#working, prefix: this.#prefix });
      this.#workers.add(worker.on("error", (error) => this.#note(error)));
    });
    return {
      stop: async () => {
        isStopped = true;
        await worker?.pause(true);
        await Promise.all(running);
      },
    };
  }

  /** BullMQ's own queues, for a dashboard to look at. Null while Redis is down. */
  inspect(names: readonly string[]): BullQueue[] | null {
    return this.#ringing.status === "ready" ? names.map((name) => this.#queue(name)) : null;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    // Redis answers in order, so after this it has heard of every job that has finished.
    await Promise.race([
      this.#working.ping().catch((error) => this.#note(error)),
      pause(RECONNECT_MS, null, { ref: false }),
    ]);
    await Promise.allSettled([...this.#workers].map((worker) => worker.close(true)));
    await Promise.allSettled([...this.#queues.values()].map((queue) => queue.close()));
    this.#ringing.disconnect();
    this.#working.disconnect();
  }

  #queue(name: string): BullQueue {
    let queue = this.#queues.get(name);
    if (!queue) {
      const options = {
        connection: this.#ringing,
        prefix: this.#prefix,
        skipWaitingForReady: true,
        skipVersionCheck: true,
      };
      queue = new BullQueue(name, options).on("error", (error) => this.#note(error));
      this.#queues.set(name, queue);
    }
    return queue;
  }

  #note(error: Error): void {
    this.#log.debug({ cause: error.message }, "A queue operation failed");
    this.#watch.note(error);
  }
}
