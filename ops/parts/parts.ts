import { TerminalConnector } from "../../adapters/terminal/connector.js";
import { createWebhook } from "../../adapters/webhook/webhook.js";
import type { Config } from "../../config/schema.js";
import { type Clock, type CodedText, defineTexts, t } from "../../src/base/index.js";
import type { Engine } from "../../src/engine/index.js";
import { loadPlugins } from "../../src/features/plugins/index.js";
import type { Alert, Log, Queue, Senses, Voices } from "../../src/ports/index.js";
import { clearAlert, QUEUE_DOWN, raiseAlert, storeId } from "../../src/store/index.js";
import { LocalQueue } from "../../workers/local-queue.js";
import { clockOf, engineOf, type Home } from "../home/home.js";
import { withStage } from "../stage/open.js";
import { createConnectors } from "./connectors.js";
import { LiveModel } from "./live-model.js";
import { openSenses, openToolbox, openVoices, type Toolbox, webOf } from "./optional.js";
import { catchStrayErrors, pluginsIn } from "./plugins.js";
import type { Role } from "./roles.js";

const TEXTS = defineTexts("parts", {
  redisDown: t("Redis 不可用，消息会保存，但不会回复。", "Redis is down, so messages are stored but not answered."),
});

/** The holder of every bridge that runs without Redis. */
export const SOLE = "sole";

/** A bridge's persona, not yet open, and the ports that it was given. */
export interface Parts {
  /** As last reloaded. */
  config: Config;
  engine: Engine;
  model: LiveModel;
  queue: Queue;
  clock: Clock;
  page: TerminalConnector;
  senses: Senses | undefined;
  voices: Voices | undefined;
  /** Null ends the alert. */
  setAlert(cause: string, alert: Omit<Alert, "cause"> | null): Promise<void>;
  /** Closes the ports. Close the persona first. */
  close(): Promise<void>;
}

/** Makes what a home's config asks for, as far as these roles need it. */
export async function assemble(home: Home, roles: readonly Role[], log: Log): Promise<Parts> {
  const { folder, config, store } = home;
  const clock = clockOf(store);
  const isConnector = roles.includes("connector");
  const isWorker = roles.includes("worker");
  const isConsole = roles.includes("console");
  // The home's lock rules out a second process only on this machine.
  const alone = config.redisUrl === undefined && config.databaseUrl === undefined;
  const model = new LiveModel(config.model, clock);
  const setAlert: Parts["setAlert"] = (cause, alert) =>
    engine.run((tx) => (alert ? raiseAlert(tx, { cause, ...alert }) : clearAlert(tx, cause)));

  const ports = { clock, log, folder };
  const connectors = withStage(await createConnectors(config.connectors, ports, () => engine.settings), config);
  const senses = await openSenses(config, ports);
  const voices = isConnector || (isConsole && config.stage) ? await openVoices(config, ports) : undefined;
  const queue = await queueFor(home, log, (fix) => {
    setAlert(QUEUE_DOWN, fix && { problem: TEXTS.redisDown, fix }).catch(() => {});
  });
  const page = new TerminalConnector(clock, () => {}, "console"); // the page reads its answers from the store
  // Every role needs them: one hears their commands and checks words, and another runs them.
  const sources = pluginsIn(folder, config);
  if (sources.length > 0) catchStrayErrors();
  const plugins = await loadPlugins(sources, {
    clock,
    log,
    run: (change) => engine.run(change),
    settings: () => engine.settings,
  });
  const engine: Engine = engineOf(home, {
    queue,
    model,
    log,
    senses,
    voices,
    connectors: [...connectors, page],
    role: { kind: "shared", connectors: [...(isConnector ? connectors : []), ...(isConsole ? [page] : [])], isWorker },
    soleName: alone ? SOLE : undefined,
    concurrency: config.model.concurrency,
    features: [{ tools: () => toolbox.tools() }, ...plugins],
    web: () => webOf(parts.config, clock),
    webhook: () => parts.config.alerts.webhook && createWebhook(parts.config.alerts.webhook),
  });
  const toolbox: Toolbox = await openToolbox(isWorker ? config : { ...config, mcp: {} }, setAlert);

  async function close(): Promise<void> {
    await Promise.all([senses?.close(), voices?.close()]);
    await Promise.all([queue.close(), model.close(), toolbox.close()]);
  }

  const parts: Parts = { config, engine, model, queue, clock, page, senses, voices, setAlert, close };
  return parts;
}

async function queueFor({ config, store }: Home, log: Log, onOutage: (fix: CodedText | null) => void): Promise<Queue> {
  if (!config.redisUrl) return new LocalQueue();
  // Loaded only here, as it would add a quarter to the memory of a default install.
  const { BullMqQueue } = await import("../../workers/bullmq-queue.js");
  return new BullMqQueue({ url: config.redisUrl, storeId: await storeId(store), log, onOutage });
}
