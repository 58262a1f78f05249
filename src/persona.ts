import { accountJob } from "./account/job.js";
import { accountTools } from "./account/tools.js";
import type { Webhook } from "./alerts/alert.js";
import { alertJob } from "./alerts/tell.js";
import { type Clock, SECOND } from "./clock.js";
import { clearAlertsOfOthers, dropConnectors } from "./connector/connectors.js";
import { hostFor } from "./connector/host.js";
import { Keeper } from "./connector/keeper.js";
import type { Connector } from "./connector/port.js";
import { consolidateJob, type TraceReader } from "./consolidation/job.js";
import { announceJob, type Observer, offerAgain } from "./host/announcements.js";
import { adoptSettings } from "./life/environment.js";
import type { Log } from "./log.js";
import { choresJob } from "./memory/chores.js";
import { embedJob } from "./memory/embeddings.js";
import { indexJob } from "./memory/indexing.js";
import type { JournalEntry } from "./memory/restore.js";
import type { Model } from "./model/port.js";
import { proofJob } from "./outbox/proof.js";
import { sendJob } from "./outbox/send.js";
import { phaseJob } from "./phases/job.js";
import { buildJob } from "./portrait/job.js";
import { senseJob } from "./senses/job.js";
import type { Senses } from "./senses/port.js";
import type { Settings } from "./settings.js";
import type { Voices } from "./speech/port.js";
import { learnSticker } from "./stickers/learn.js";
import type { Store } from "./store/store.js";
import { type Change, Transactions } from "./store/transaction.js";
import type { Text } from "./text.js";
import { BUILT_IN } from "./tools/built-in.js";
import type { Tool } from "./tools/tool.js";
import { decideJob } from "./turn/decide.js";
import { askAgain } from "./turn/retry.js";
import type { Queue, Serving } from "./work/queue.js";
import { dropLeases, HOME_LANE, type WorkKind } from "./work/rows.js";
import { type Job, Scheduler } from "./work/scheduler.js";

export interface PersonaOptions {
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
  /** For a process beside the bridge: it does only these kinds of work, and of turns only its own connectors'. */
  only?: readonly WorkKind[];
  /** For one of a bridge's processes: the connectors that it may hold, and whether it does the work that needs none. */
  share?: { connectors: readonly Connector[]; isWorker: boolean };
  journal?(entry: JournalEntry): void;
  readTrace?: TraceReader;
  /** Those from outside, such as an MCP server's. */
  tools?(): readonly Tool[];
  /** Sets no timer: work that falls due later waits for `handleDue`. */
  isManual?: boolean;
  webhook?(): Webhook | undefined;
  observer?: Observer;
  senses?: Senses;
  voices?: Voices;
}

/** How long `close` waits for calls and then for sends, leaving room to exit within ten seconds. */
const DRAIN_CALLS_MS = 6 * SECOND;
const DRAIN_SENDS_MS = 2 * SECOND;
const SENDS_AT_ONCE = 64;
const SENSED_AT_ONCE = 4;

/** The running persona, under the bridge and the library alike: it joins ports to jobs, and starts and stops them. */
export class Persona {
  readonly #options: PersonaOptions;
  readonly #transactions: Transactions;
  readonly #scheduler: Scheduler;
  readonly #keepers: Keeper[];
  readonly #closing = new AbortController();
  #settings: Settings;
  #serving: Serving[] = [];

  constructor(options: PersonaOptions) {
    const {
      store,
      queue,
      connectors,
      clock,
      log,
      random,
      holder,
      alone,
      only,
      journal,
      senses,
      voices,
      isManual = false,
    } = options;
    const transactions = new Transactions({
      store,
      clock,
      log,
      holder,
      journal,
      isObserved: options.observer !== undefined,
      settings: () => this.#settings,
      ring: (work, at) => this.#scheduler.ring(work, at),
      abortOf: (kind, key) => this.#scheduler.abortOf(kind, key),
    });
    const lanes = [...connectors.map(({ id }) => id), ...(only?.includes("decide") ? [] : [HOME_LANE])];
    this.#options = options;
    this.#settings = options.settings;
    this.#transactions = transactions;
    this.#scheduler = new Scheduler({ store, transactions, queue, clock, log, lanes, isManual });
    this.#keepers = (options.share?.connectors ?? connectors).map((connector) => {
      const jobs: [WorkKind, number, Job][] = [
        ["outbox", SENDS_AT_ONCE, sendJob({ transactions, connector, random, voices })],
        ["account", 1, accountJob(transactions, connector.account)],
        ["sense", SENSED_AT_ONCE, senseJob({ transactions, connector, senses: () => senses, onSeen: learnSticker })],
        ["proof", 1, proofJob(transactions, connector)],
      ];
      const serveOutbox = (): Serving => {
        const serving = jobs.map(([kind, atOnce, job]) =>
          this.#scheduler.serve({ kind, lane: connector.id }, atOnce, job),
        );
        return { stop: () => Promise.all(serving.map((each) => each.stop())).then(() => {}) };
      };
      return new Keeper(connector, {
        transactions,
        clock,
        log,
        alone,
        serveOutbox,
        host: hostFor(connector.id, transactions, this.#closing.signal),
      });
    });
  }

  /** Why messages are not being accepted, or null if they are. */
  get fault(): Text | null {
    return this.#transactions.fault;
  }

  get settings(): Settings {
    return this.#settings;
  }

  /** Makes one atomic change, and starts whatever it makes due. */
  run<T>(change: Change<T>): Promise<T> {
    return this.#transactions.run(change);
  }

  /** Resumes whatever the store says is owed. Call `close` afterwards, even if this rejects. */
  async open(): Promise<void> {
    const {
      model,
      random,
      holder,
      alone,
      concurrency,
      observer,
      only,
      share,
      store,
      readTrace,
      webhook = () => undefined,
    } = this.#options;
    const transactions = this.#transactions;
    await this.run(async (tx) => {
      if (alone) await dropLeases(tx, holder);
      if (alone) await dropConnectors(tx, holder);
      if (observer) await offerAgain(tx);
      if (only) return;
      await clearAlertsOfOthers(tx, Object.keys(tx.settings.chatRules));
      await askAgain(tx);
      await adoptSettings(tx, model);
    });
    for (const keeper of this.#keepers) await keeper.start();
    const ours = [...BUILT_IN, ...accountTools(this.#options.connectors)];
    const jobs: [WorkKind, Job | undefined][] = [
      [
        "decide",
        decideJob({ transactions, model, random, tools: () => [...ours, ...(this.#options.tools?.() ?? [])] }),
      ],
      ["consolidate", consolidateJob({ transactions, model, random, readTrace })],
      ["build", buildJob({ transactions, model, random })],
      ["alert", alertJob(transactions, webhook)],
      ["announce", observer && announceJob(transactions, observer)],
      ["phase", phaseJob(transactions)],
      ["index", indexJob(transactions)],
      ["embed", embedJob(transactions, () => model.embedder?.())],
      ["chores", choresJob(transactions, store)],
    ];
    const isWorker = share?.isWorker ?? true;
    this.#serving = jobs.flatMap(([kind, job]) =>
      job && isWorker && (only?.includes(kind) ?? true)
        ? this.#scheduler.serve({ kind, lane: HOME_LANE }, kind === "decide" ? concurrency : 1, job)
        : [],
    );
    this.#scheduler.start();
  }

  /** Takes effect from the next transaction. Turns in flight finish with the prompt that they have. */
  async updateSettings(settings: Settings): Promise<void> {
    this.#settings = settings;
    await this.run((tx) => adoptSettings(tx, this.#options.model));
  }

  /** Runs all that is due by now, and what that leads to. */
  async handleDue(): Promise<void> {
    for (let isWhole = false; !isWhole; await this.idle()) ({ isWhole } = await this.#scheduler.sweep());
  }

  idle(): Promise<void> {
    return this.#scheduler.idle();
  }

  /** Starts no more work, and aborts the calls in flight. */
  beginClose(): void {
    this.#scheduler.stop();
    this.#scheduler.abort();
  }

  /** Lets calls and sends in flight finish, for a while by `clock`. What is left is resumed by the next `open`. */
  async close(clock: Clock = this.#options.clock): Promise<void> {
    const stopping = Promise.all(this.#serving.map((serving) => serving.stop()));
    await withPatience(clock, DRAIN_CALLS_MS, (impatient) => Promise.race([stopping, impatient]));
    this.#scheduler.abort();
    this.#closing.abort();
    await withPatience(clock, DRAIN_SENDS_MS, async (impatient) => {
      // A store that is away must not keep the connectors running.
      await Promise.race([stopping.then(() => this.#scheduler.flushOutbox()).catch(() => {}), impatient]);
      await Promise.allSettled(this.#keepers.map((keeper) => keeper.stop(impatient)));
    });
    this.#scheduler.stop();
  }
}

async function withPatience(
  clock: Clock,
  ms: number,
  wait: (impatient: Promise<void>) => Promise<unknown>,
): Promise<void> {
  let timer: unknown;
  await wait(
    new Promise((resolve) => {
      timer = clock.setTimeout(resolve, ms);
    }),
  );
  clock.clearTimeout(timer);
}
