import { randomUUID } from "node:crypto";
import { TerminalConnector } from "../adapters/terminal/connector.js";
import { createWebhook } from "../adapters/webhook/webhook.js";
import { type Config, settingsOf } from "../config/load.js";
import type { Alert } from "../src/alerts/alert.js";
import { clear, raise, standingAlerts } from "../src/alerts/alerts.js";
import { dropConnectors } from "../src/connector/connectors.js";
import type { Log } from "../src/log.js";
import { Persona } from "../src/persona.js";
import { captionBytes } from "../src/senses/interpret.js";
import type { Media } from "../src/senses/port.js";
import { storeId } from "../src/store/migrate.js";
import type { Queue } from "../src/work/queue.js";
import { dropLeases } from "../src/work/rows.js";
import { LocalQueue } from "../workers/local-queue.js";
import { createConnectors } from "./connectors.js";
import { serveConsole } from "./console/server.js";
import { clockOf, type Home } from "./home.js";
import { journalIn } from "./journal.js";
import { needRestart, RESTART_FAILED, watchConfig } from "./live-config.js";
import { LiveModel } from "./live-model.js";
import { openToolbox, type Toolbox } from "./mcp.js";
import { ROLES, type Role } from "./roles.js";
import { openSenses } from "./senses.js";
import { openStage, withStage } from "./stage/open.js";
import { keepStickers } from "./sticker-folder.js";
import { keepVault } from "./vault-keeper.js";
import { openVoices } from "./voices.js";

/** The holder of every bridge that runs without Redis. */
const SOLE = "sole";

export interface BridgeOptions {
  log: Log;
  roles: readonly Role[];
  stopped: Promise<unknown>;
  /** Asks the caller to stop this bridge, and run another on the config as it now is. */
  restart(edited: Config): void;
  /** Called once the console and the connectors are listening. */
  started(): Promise<void>;
  /** A newer config than the home's, which could not start. All of it that needs no restart is taken up. */
  unstarted?: { config: Config; why: string };
}

/** Wires a home's config to the persona and runs it until `stopped` resolves. The caller holds the home's lock. */
export async function runBridge(home: Home, options: BridgeOptions): Promise<void> {
  const { log, roles, stopped, restart, started, unstarted } = options;
  const { folder, config, settings, store } = home;
  const clock = clockOf(store);
  const [isConnector, isWorker, isConsole] = ROLES.map((role) => roles.includes(role));
  // The home's lock rules out a second process only on this machine.
  const alone = config.redisUrl === undefined && config.databaseUrl === undefined;
  const model = new LiveModel(config.model, clock);
  let current = config;
  const setAlert = (cause: string, alert: Omit<Alert, "cause"> | null): Promise<void> =>
    persona.run((tx) => (alert ? raise(tx, { cause, ...alert }) : clear(tx, cause)));

  const ports = { clock, log, folder };
  const connectors = withStage(await createConnectors(config.connectors, ports, () => persona.settings), config);
  const senses = await openSenses(config, ports);
  const voices = isConnector || (isConsole && config.stage) ? await openVoices(config, ports) : undefined;
  const queue = await queueFor(home, log, (fix) => {
    const problem = "Redis is down, so messages are stored but not answered.";
    setAlert("redis", fix === null ? null : { problem, fix }).catch(() => {});
  });
  const page = new TerminalConnector(clock, () => {}, "console"); // the page reads its answers from the store
  const persona: Persona = new Persona({
    store,
    queue,
    model,
    settings,
    clock,
    log,
    alone,
    connectors: [...connectors, page],
    keeps: [...(isConnector ? connectors : []), ...(isConsole ? [page] : [])].map(({ id }) => id),
    isIdle: !isWorker,
    senses,
    voices,
    random: Math.random,
    holder: alone ? SOLE : randomUUID(),
    concurrency: config.model.concurrency,
    journal: journalIn(folder),
    tools: () => toolbox.tools(),
    webhook: () => current.alerts.webhook && createWebhook(current.alerts.webhook),
  });

  async function adopt(edited: Config): Promise<void> {
    const next = settingsOf(edited);
    current = edited;
    model.configure(edited.model);
    // A connector that was struck out runs on until a restart, and must keep its group lists till then.
    await persona.updateSettings({
      ...next,
      senses: settings.senses,
      speech: settings.speech,
      stage: settings.stage,
      chatRules: { ...persona.settings.chatRules, ...next.chatRules },
    });
    await setAlert("config", null);
    const waiting = needRestart(config, edited);
    if (waiting.length > 0)
      log.warn({}, `The config is reloaded, but these change only at a restart: ${waiting.join(", ")}`);
    else log.info({}, "The config is reloaded");
  }

  async function refuse(why: string): Promise<void> {
    await setAlert("config", null); // each bad edit is told of, even if the last was bad too
    await setAlert("config", {
      problem: `The old settings stay, because ${why}`,
      fix: "Correct the file and save it again.",
    });
  }

  async function caption({ bytes }: Media): Promise<string | null> {
    const seen = await captionBytes(persona, senses, bytes, closing.signal);
    return "caption" in seen ? seen.caption : null;
  }

  const toolbox: Toolbox = await openToolbox(isWorker ? config : { ...config, mcp: {} }, setAlert);
  const watch = watchConfig(folder, clock, { changed: adopt, refused: refuse });
  const stopMirroring = isConsole ? keepVault(folder, persona, clock, log) : undefined;
  const closing = new AbortController();
  let server: { close(): Promise<void> } | undefined;
  let stage: { close(): Promise<void> } | undefined;
  let stopStickers: (() => Promise<void>) | undefined;
  try {
    if (isConsole)
      server = await serveConsole({
        home,
        persona,
        model,
        queue,
        clock,
        log,
        page,
        config: () => current,
        reload: watch.reload,
        restart: () => restart(current),
        closing: closing.signal,
      }).catch((error) => {
        if (!config.redisUrl || !isWorker) throw error;
        return void log.warn({}, error.message); // most likely another process of this home serves it
      });
    await persona.run(async (tx) => {
      // Our lock on the home proves that no bridge without Redis is alive, and such a one's leases never lapse.
      await dropLeases(tx, SOLE);
      await dropConnectors(tx, SOLE);
      for (const { cause } of await standingAlerts(tx, tx.now))
        if (cause.startsWith("mcp:") && !(cause.slice(4) in config.mcp)) await clear(tx, cause);
      await clear(tx, "config");
      await clear(tx, RESTART_FAILED);
      if (!config.redisUrl) await clear(tx, "redis");
    });
    if (unstarted) {
      await adopt(unstarted.config);
      await setAlert(RESTART_FAILED, {
        problem: `The restart failed, so the old connections stay. ${unstarted.why}`,
        fix: "Put that right, and restart again.",
      });
    }
    await persona.open();
    if (isConsole) stage = await openStage({ home, persona, clock, log }, voices);
    if (isConsole) stopStickers = keepStickers(folder, clock, { persona, log, caption });
    log.info({ home: folder, roles }, "Started");
    await started();
    await stopped;
    log.info({}, "Stopping");
  } finally {
    closing.abort();
    watch.stop();
    await persona.close();
    await Promise.all([stopMirroring?.(), stopStickers?.(), stage?.close()]);
    await Promise.all([senses?.close(), voices?.close()]);
    await Promise.all([server?.close(), queue.close(), model.close(), toolbox.close()]);
  }
}

async function queueFor({ config, store }: Home, log: Log, onOutage: (fix: string | null) => void): Promise<Queue> {
  if (!config.redisUrl) return new LocalQueue();
  // Loaded only here, as it would add a quarter to the memory of a default install.
  const { BullMqQueue } = await import("../workers/bullmq-queue.js");
  return new BullMqQueue({ url: config.redisUrl, storeId: await storeId(store), log, onOutage });
}
