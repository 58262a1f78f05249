import { type Clock, SECOND } from "../base/clock.js";
import type { Log } from "../ports/log.js";
import type { Queue, Serving } from "../ports/queue.js";
import { StoreDamaged, StoreUnavailable } from "./faults.js";
import type { Store, Work, WorkKind } from "./store.js";
import type { Transactions } from "./transaction.js";
import { claimLease, dueWork, finishWork, isBusy, renewLease, SWEPT_AT_ONCE } from "./work.js";

/** Reads the store and does what is owed for `key`. `signal` aborts at shutdown, or when the lease is lost. */
export type Job = (key: string, signal: AbortSignal) => Promise<void>;

export interface SchedulerPorts {
  store: Store;
  transactions: Transactions;
  queue: Queue;
  clock: Clock;
  log: Log;
  /** Sets no timer, so only what is due at once, or what a `sweep` finds, is rung. */
  isManual: boolean;
  /** Called with each sweep that a timer brings. */
  onTick?(): void;
}

interface Running {
  kind: WorkKind;
  key: string;
  startedAt: number;
  abort: AbortController;
  done: Promise<void>;
}

const SWEEP_MS = SECOND;
/** Only work this near gets a timer. Later work costs nothing until a sweep meets it. */
const HORIZON_MS = 2 * SWEEP_MS;
const FLUSH_POLL_MS = 20;
const AFTER_ERROR_MS = 30 * SECOND;

/** Jobs that use an account have a queue per connector, since only the process that holds it can run them. */
export function connectorQueue(kind: WorkKind, connector: string): string {
  return `${kind}-${connector}`;
}

/** Rings the queue when work falls due, and keeps the leases of running jobs alive. */
export class Scheduler {
  readonly #ports: SchedulerPorts;
  readonly #timers = new Map<string, { at: number; timer: unknown }>();
  readonly #running = new Map<string, Running>();
  #sweepTimer: unknown;
  #stopped = false;
  #connectorIds: readonly string[] = [];
  #connectorKinds: readonly WorkKind[] = [];

  constructor(ports: SchedulerPorts) {
    this.#ports = ports;
  }

  /** Until this it rings nothing. `connectorIds` are the connectors whose work it rings, and `connectorKinds` need their accounts. */
  follow(connectorIds: readonly string[], connectorKinds: readonly WorkKind[]): void {
    this.#connectorIds = connectorIds;
    this.#connectorKinds = connectorKinds;
  }

  start(): void {
    if (this.#ports.isManual) return;
    this.#sweepTimer = this.#ports.clock.setTimeout(() => this.start(), SWEEP_MS);
    this.#ports.onTick?.();
    this.sweep().catch((error) => this.#report(error, {}));
    this.#renewLeases().catch((error) => this.#report(error, {}));
  }

  ring(work: Work, at: number): void {
    const { clock, queue } = this.#ports;
    const delay = at - clock.now();
    if (this.#stopped || delay > HORIZON_MS || !this.#connectorIds.includes(work.lane)) return;
    if (delay <= 0) {
      queue.ring(this.#queueOf(work), work.key, work.rank);
      return;
    }
    if (this.#ports.isManual) return;
    const id = `${work.kind} ${work.key} ${work.rank}`;
    const armed = this.#timers.get(id);
    if (armed && armed.at <= at) return;
    if (armed) clock.clearTimeout(armed.timer);
    const timer = clock.setTimeout(() => {
      this.#timers.delete(id);
      this.ring(work, at);
    }, delay);
    this.#timers.set(id, { at, timer });
  }

  /** Finds what no ring announced: far timers, lapsed leases, another process's writes, a flushed queue. */
  async sweep(): Promise<{ isWhole: boolean }> {
    const { store, clock } = this.#ports;
    let isWhole = true;
    for (const connectorId of this.#connectorIds) {
      const now = clock.now();
      const rows = await dueWork(store, connectorId, now, now + HORIZON_MS);
      for (const { dueAt, ...work } of rows) this.ring(work, dueAt);
      isWhole &&= rows.length < SWEPT_AT_ONCE || (rows.at(-1)?.dueAt ?? 0) > now;
    }
    return { isWhole: isWhole || this.#stopped };
  }

  serve(work: Pick<Work, "kind" | "lane">, concurrency: number, job: Job): Serving {
    return this.#ports.queue.serve(this.#queueOf(work), concurrency, (key) => this.#run(work.kind, key, job));
  }

  /** Tells running jobs to give up. */
  abort(): void {
    for (const { abort } of this.#running.values()) abort.abort();
  }

  abortOf(kind: WorkKind, key: string): AbortController | undefined {
    return this.#running.get(`${kind} ${key}`)?.abort;
  }

  /** Resolves once no job runs. Each round ends on a commit, by which time what the last one rang has started. */
  async idle(): Promise<void> {
    do {
      await Promise.all([...this.#running.values()].map(({ done }) => done));
      await this.#ports.store.write(async () => {});
    } while (this.#running.size > 0);
  }

  /** Resolves once no bubble is going out or about to. */
  async flushOutbox(): Promise<void> {
    const { store, clock } = this.#ports;
    for (const connectorId of this.#connectorIds) {
      while (!this.#stopped && (await isBusy(store, connectorId, ["outbox"], clock.now() + SECOND))) {
        await new Promise<void>((resume) => clock.setTimeout(resume, FLUSH_POLL_MS));
      }
    }
  }

  stop(): void {
    this.#stopped = true;
    this.#ports.clock.clearTimeout(this.#sweepTimer);
    for (const { timer } of this.#timers.values()) this.#ports.clock.clearTimeout(timer);
  }

  #queueOf({ kind, lane: connectorId }: Pick<Work, "kind" | "lane">): string {
    return this.#connectorKinds.includes(kind) ? connectorQueue(kind, connectorId) : kind;
  }

  /** A lease names a process, so a process must never run one key twice at once, whatever its queue does. */
  async #run(kind: WorkKind, key: string, job: Job): Promise<void> {
    const id = `${kind} ${key}`;
    while (this.#running.has(id)) await this.#running.get(id)?.done;
    if (this.#stopped) return;
    const abort = new AbortController();
    const done = job(key, abort.signal)
      .catch((error) => this.#postpone(kind, key, error))
      .finally(() => this.#running.delete(id));
    this.#running.set(id, { kind, key, abort, done, startedAt: this.#ports.clock.now() });
    await done;
  }

  async #postpone(kind: WorkKind, key: string, error: unknown): Promise<void> {
    this.#report(error, { kind, key });
    // Work that stayed due on a spoilt page would keep the place of all that is behind it.
    if (error instanceof StoreUnavailable && !(error instanceof StoreDamaged)) return;
    await this.#ports.transactions
      .run(async (tx) => {
        if (await claimLease(tx, kind, key))
          await finishWork(tx, kind, key, { at: tx.now + AFTER_ERROR_MS, waitingFor: "error" });
      })
      .catch((again) => this.#report(again, { kind, key }));
  }

  async #renewLeases(): Promise<void> {
    const now = this.#ports.clock.now();
    const slow = [...this.#running.values()].filter(({ startedAt }) => Math.abs(now - startedAt) >= SWEEP_MS / 2);
    if (slow.length === 0) return;
    // Only a loss that has committed counts: the job's own end may be in the same commit, which a full disk undoes.
    const lost = await this.#ports.transactions.run(async (tx) => {
      const aborts: AbortController[] = [];
      for (const { kind, key, abort } of slow) if (!(await renewLease(tx, kind, key))) aborts.push(abort);
      return aborts;
    });
    for (const abort of lost) abort.abort();
  }

  #report(error: unknown, fields: Record<string, unknown>): void {
    this.#ports.transactions.noteFailedRead(error);
    if (error instanceof StoreUnavailable) return; // already logged, once
    this.#ports.log.error({ ...fields, err: error }, "Work failed and will be tried again");
  }
}
