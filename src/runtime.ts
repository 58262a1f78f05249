import { clearFamily } from "./alerts/alerts.js";
import { type Clock, SECOND } from "./clock.js";
import { dropConnectors } from "./connector/connectors.js";
import { hostFor } from "./connector/host.js";
import { Keeper } from "./connector/keeper.js";
import type { Connector } from "./connector/port.js";
import type { Log } from "./log.js";
import { resumeAll } from "./model/pauses.js";
import type { Model } from "./model/port.js";
import { sendJob } from "./outbox/send.js";
import type { Settings } from "./settings.js";
import type { Store } from "./store/store.js";
import { Transactions } from "./store/transaction.js";
import { decideJob } from "./turn/decide.js";
import type { Queue, Serving } from "./work/queue.js";
import { dropLeases, release } from "./work/rows.js";
import { Scheduler } from "./work/scheduler.js";

export interface RuntimeOptions {
  store: Store;
  queue: Queue;
  model: Model;
  connectors: readonly Connector[];
  settings: Settings;
  clock: Clock;
  log: Log;
  /** From 0 to 1. */
  random(): number;
  /** Names this process in leases. */
  holder: string;
  /** The caller vouches that no other process runs these connectors, and that none else uses this `holder`. */
  alone: boolean;
  /** The most turns at once. */
  concurrency: number;
}

/** How long `close` waits for calls and then for sends, leaving room to exit within ten seconds. */
const DRAIN_CALLS_MS = 6 * SECOND;
const DRAIN_SENDS_MS = 2 * SECOND;
const SENDS_AT_ONCE = 64;

/** The running persona: it joins the ports to the jobs, and starts and stops them in order. */
export class PersonaRuntime {
  readonly #options: RuntimeOptions;
  readonly #transactions: Transactions;
  readonly #scheduler: Scheduler;
  readonly #keepers: Keeper[];
  #deciding: Serving | undefined;

  constructor(options: RuntimeOptions) {
    const { store, queue, connectors, settings, clock, log, random, holder, alone } = options;
    const transactions = new Transactions({
      store,
      clock,
      log,
      holder,
      settings: () => settings,
      ring: (work, at) => this.#scheduler.ring(work, at),
    });
    this.#options = options;
    this.#transactions = transactions;
    this.#scheduler = new Scheduler({ store, transactions, queue, clock, log, lanes: connectors.map(({ id }) => id) });
    this.#keepers = connectors.map((connector) => {
      const send = sendJob({ transactions, connector, random });
      const serveOutbox = (): Serving =>
        this.#scheduler.serve({ kind: "outbox", lane: connector.id }, SENDS_AT_ONCE, send);
      return new Keeper(connector, {
        store,
        transactions,
        clock,
        log,
        alone,
        serveOutbox,
        host: hostFor(connector.id, store, transactions),
      });
    });
  }

  /** Why messages are not being accepted, or null if they are. */
  get fault(): string | null {
    return this.#transactions.fault;
  }

  /** Resumes whatever the store says is owed. Call `close` afterwards, even if this rejects. */
  async open(): Promise<void> {
    const { model, random, holder, alone, concurrency } = this.#options;
    const transactions = this.#transactions;
    await transactions.run(async (tx) => {
      if (alone) {
        await dropLeases(tx, holder);
        await dropConnectors(tx, holder);
      }
      // The settings may have changed, so each hold is judged afresh.
      await resumeAll(tx);
      await clearFamily(tx, "cap");
      await release(tx, "cap");
    });
    for (const keeper of this.#keepers) await keeper.start();
    this.#deciding = this.#scheduler.serve(
      { kind: "decide", lane: "" },
      concurrency,
      decideJob({ transactions, model, random }),
    );
    this.#scheduler.start();
  }

  /** Lets calls and sends in flight finish, for a while. What is left is resumed by the next `open`. */
  async close(): Promise<void> {
    const deciding = this.#deciding?.stop();
    await this.#withPatience(DRAIN_CALLS_MS, (impatient) => Promise.race([deciding, impatient]));
    this.#scheduler.abort();
    await deciding;
    await this.#withPatience(DRAIN_SENDS_MS, (impatient) =>
      Promise.allSettled(this.#keepers.map((keeper) => keeper.stop(impatient))),
    );
    this.#scheduler.stop();
  }

  async #withPatience(ms: number, wait: (impatient: Promise<void>) => Promise<unknown>): Promise<void> {
    const { clock } = this.#options;
    let timer: unknown;
    await wait(
      new Promise((resolve) => {
        timer = clock.setTimeout(resolve, ms);
      }),
    );
    clock.clearTimeout(timer);
  }
}
