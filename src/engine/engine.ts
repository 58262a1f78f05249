import { randomUUID } from "node:crypto";
import { type Clock, SECOND } from "../base/clock.js";
import { clearAlertsOfOthers, dropConnectors } from "../chat/connectors.js";
import { FEATURES } from "../features/index.js";
import { eraseJob } from "../forget/erase.js";
import { emit, type Feature, type JobKind, type Ports } from "../hooks/feature.js";
import type { Tool } from "../hooks/tool.js";
import { eventsFor } from "../inbox/connector-events.js";
import { ConnectorRunner } from "../inbox/connector-runner.js";
import { consolidateJob } from "../memory/consolidation/job.js";
import { embedJob } from "../memory/embeddings.js";
import { indexJob } from "../memory/indexing.js";
import { maintenanceJob } from "../memory/maintenance.js";
import { proofJob } from "../outbox/proof.js";
import { sendJob } from "../outbox/send.js";
import { alertJob } from "../outbox/tell-owners.js";
import type { Connector } from "../ports/connector.js";
import type { Log } from "../ports/log.js";
import type { Model } from "../ports/model.js";
import type { Queue, Serving } from "../ports/queue.js";
import type { Settings } from "../ports/settings.js";
import { Scheduler } from "../store/scheduler.js";
import type { Store, WorkKind } from "../store/store.js";
import { type Change, Transactions } from "../store/transaction.js";
import { dropLeases, NO_CONNECTOR, releaseWork } from "../store/work.js";
import { crowdJob } from "../turn/crowd.js";
import { decideJob } from "../turn/decide.js";
import { askAgain } from "../turn/retry.js";
import { ClockWatch } from "./clock-watch.js";
import { adoptSettings } from "./environment.js";
import { StoreWatch } from "./store-watch.js";

/** What part of the work a process does, where it is not the whole. */
export type EngineRole =
  /** One of a bridge's processes: the connectors that it may hold, and whether it does the work that needs none. */
  | { kind: "shared"; connectors: readonly Connector[]; isWorker: boolean }
  /** A command beside the bridge. It does only these kinds of work, and of turns only its own connectors'. */
  | { kind: "helper"; jobs: readonly WorkKind[] }
  /** The whole, but it sets no timer: work that falls due later waits for `handleDue`. */
  | { kind: "manual" };

export interface EngineOptions extends Partial<Omit<Ports, "transactions">> {
  store: Store;
  queue: Queue;
  settings: Settings;
  clock: Clock;
  log: Log;
  role?: EngineRole;
  /**
   * A name for its leases that no other live process has. The caller thereby vouches that none runs these connectors, so
   * their leases need no renewing, and those of an earlier run are taken over at once.
   */
  soleName?: string;
  /** The most turns at once. By default one. */
  concurrency?: number;
  /** Besides the built-in ones. */
  features?: readonly Feature[];
  journal?(entries: readonly unknown[]): void;
}

const UNSET_MODEL: Model = { route: () => [], complete: () => Promise.reject(new Error("No model is set")) };

/** How long `close` waits for calls and then for sends, leaving room to exit within ten seconds. */
const DRAIN_CALLS_MS = 6 * SECOND;
const DRAIN_SENDS_MS = 2 * SECOND;

const JOBS: readonly JobKind[] = [
  { kind: "consolidate", create: consolidateJob },
  { kind: "crowd", create: ({ transactions }) => crowdJob(transactions) },
  { kind: "alert", create: alertJob },
  { kind: "erase", create: ({ transactions }) => eraseJob(transactions) },
  { kind: "index", create: ({ transactions }) => indexJob(transactions) },
  { kind: "embed", create: ({ transactions, model }) => embedJob(transactions, () => model.embedder?.()) },
  { kind: "chores", create: ({ transactions, store }) => maintenanceJob(transactions, store) },
];

const CONNECTOR_JOBS: readonly JobKind<[Connector]>[] = [
  { kind: "outbox", atOnce: 64, create: (ports, connector) => sendJob({ ...ports, connector }) },
  { kind: "proof", create: ({ transactions }, connector) => proofJob(transactions, connector) },
];

/**
 * The one way to a running persona, under the bridge, the library and each command. Until it is opened it only runs
 * changes, which a running bridge finds within a second.
 */
export function createEngine(options: EngineOptions): Engine {
  return new Engine(options);
}

/** Joins ports to jobs, and starts and stops them. */
export class Engine {
  readonly #options: EngineOptions;
  readonly #features: readonly Feature[];
  readonly #ports: Ports;
  readonly #transactions: Transactions;
  readonly #scheduler: Scheduler;
  readonly #closing = new AbortController();
  /** Only the running persona keeps time, and not a command beside it. */
  #clockWatch: ClockWatch | undefined;
  #settings: Settings;
  #runners: ConnectorRunner[] = [];
  #serving: Serving[] = [];

  constructor(options: EngineOptions) {
    const { store, queue, clock, log, journal, role, model = UNSET_MODEL, connectors = [] } = options;
    const features = [...FEATURES, ...(options.features ?? [])];
    const { random = Math.random } = options;
    const transactions = new Transactions({
      store,
      clock,
      log,
      journal,
      features,
      random,
      holder: options.soleName ?? randomUUID(),
      settings: () => this.#settings,
      before: async (tx) => this.#clockWatch?.before(tx),
      ring: (work, at) => this.#scheduler.ring(work, at),
      abortOf: (kind, key) => this.#scheduler.abortOf(kind, key),
    });
    this.#options = options;
    this.#features = features;
    this.#ports = { ...options, random, model, connectors, transactions };
    this.#settings = options.settings;
    this.#transactions = transactions;
    const watch = new StoreWatch({
      ...this.#ports,
      clock,
      settings: () => this.#settings,
      // A host's connector takes only bubbles that the store has.
      runners: () => (role?.kind === "shared" ? this.#runners : []),
    });
    const onTick = (): void => {
      watch.look();
      // A store that refuses this has said so, and any later change will do as well.
      if (this.#clockWatch?.needsChange(clock.now())) this.run(async () => {}).catch(() => {});
    };
    const isManual = role?.kind === "manual";
    this.#scheduler = new Scheduler({ store, transactions, queue, clock, log, isManual, onTick });
  }

  /** What this process has found wrong with the store, which may be unable to hold that as an alert. */
  get fault(): Transactions["fault"] {
    return this.#transactions.fault;
  }

  noteFailedRead(error: unknown): void {
    this.#transactions.noteFailedRead(error);
  }

  /** For reads that are too long to hold the write lock for. */
  get db(): Store["db"] {
    return this.#ports.store.db;
  }

  get settings(): Settings {
    return this.#settings;
  }

  /** Makes one atomic change, and starts whatever it makes due. */
  run<T>(change: Change<T>): Promise<T> {
    return this.#transactions.run(change);
  }

  /** As `run`, for a result that cannot be had again: waits for a store that is away. */
  runWithRetry<T>(change: Change<T>, signal: AbortSignal): Promise<T> {
    return this.#transactions.runWithRetry(change, signal);
  }

  /** Resumes whatever the store says is owed. Call `close` afterwards, even if this rejects. */
  async open(): Promise<void> {
    const { role, soleName, concurrency } = this.#options;
    const ports = this.#ports;
    if (role?.kind !== "helper") this.#clockWatch = new ClockWatch(soleName !== undefined);
    const connectorJobs = [...CONNECTOR_JOBS, ...this.#features.flatMap((it) => it.connectorJobs ?? [])];
    const takesOwnTurns = role?.kind === "helper" && role.jobs.includes("decide");
    this.#scheduler.follow(
      [...ports.connectors.map(({ id }) => id), ...(takesOwnTurns ? [] : [NO_CONNECTOR])],
      connectorJobs.map(({ kind }) => kind),
    );
    await this.run(async (tx) => {
      if (soleName) await dropLeases(tx, soleName);
      if (soleName) await dropConnectors(tx, soleName);
      if (role?.kind === "helper") return;
      await emit(tx, "opened", null);
      await clearAlertsOfOthers(tx, Object.keys(tx.settings.chatRules));
      await askAgain(tx);
      await releaseWork(tx, "error"); // its cause may have been mended
      await adoptSettings(tx, ports.model);
    });
    this.#runners = (role?.kind === "shared" ? role : ports).connectors.map((it) => this.#runnerOf(it, connectorJobs));
    for (const runner of this.#runners) await runner.start();

    const tools = (): Tool[] => this.#features.flatMap((feature) => feature.tools?.(ports) ?? []);
    const decide: JobKind = { kind: "decide", atOnce: concurrency, create: () => decideJob({ ...ports, tools }) };
    this.#serving = [decide, ...JOBS, ...this.#features.flatMap(({ jobs = [] }) => jobs)]
      .filter(({ kind }) =>
        role?.kind === "helper" ? role.jobs.includes(kind) : role?.kind !== "shared" || role.isWorker,
      )
      .map(({ kind, atOnce = 1, create }) =>
        this.#scheduler.serve({ kind, lane: NO_CONNECTOR }, atOnce, create(ports)),
      );
    this.#scheduler.start();
  }

  #runnerOf(connector: Connector, jobs: readonly JobKind<[Connector]>[]): ConnectorRunner {
    const { clock, log, soleName } = this.#options;
    const transactions = this.#transactions;
    const serveOutbox = (): Serving => {
      const serving = jobs.map(({ kind, atOnce = 1, create }) =>
        this.#scheduler.serve({ kind, lane: connector.id }, atOnce, create(this.#ports, connector)),
      );
      return { stop: () => Promise.all(serving.map((each) => each.stop())).then(() => {}) };
    };
    const events = eventsFor(connector.id, transactions, this.#closing.signal);
    return new ConnectorRunner(connector, {
      transactions,
      clock,
      log,
      events,
      serveOutbox,
      alone: soleName !== undefined,
    });
  }

  /** Takes effect from the next transaction. Turns in flight finish with the prompt that they have. */
  async updateSettings(settings: Settings): Promise<void> {
    this.#settings = settings;
    await this.run((tx) => adoptSettings(tx, this.#ports.model));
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
      await Promise.allSettled(this.#runners.map((runner) => runner.stop(impatient)));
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
