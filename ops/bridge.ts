import { randomUUID } from "node:crypto";
import { createModel } from "../adapters/model/client.js";
import { createOneBotConnectors } from "../adapters/onebot/connector.js";
import { systemClock as clock } from "../src/clock.js";
import type { Connector } from "../src/connector/port.js";
import { hears } from "../src/inbox/conversations.js";
import type { Log } from "../src/log.js";
import { PersonaRuntime } from "../src/runtime.js";
import { storeId } from "../src/store/migrate.js";
import type { Queue } from "../src/work/queue.js";
import { LocalQueue } from "../workers/local-queue.js";
import { serveConsole } from "./console/server.js";
import type { Home } from "./home.js";

/** Wires a home's config to the runtime and runs it until `stopped` resolves. The caller holds the home's lock. */
export async function runBridge(home: Home, log: Log, stopped: Promise<unknown>): Promise<void> {
  const { config, settings, store } = home;
  const alone = config.redisUrl === undefined;
  const model = createModel(config.model, { clock });
  const queue = await queueFor(home, log);
  const runtime = new PersonaRuntime({
    store,
    queue,
    model,
    settings,
    clock,
    log,
    alone,
    connectors: connectorsOf(home, log),
    random: Math.random,
    holder: alone ? "sole" : randomUUID(),
    concurrency: config.model.concurrency,
  });
  const server = await serveConsole(config.console.listen, () => runtime.fault === null).catch((error) => {
    if (alone) throw error;
    log.warn({}, error.message); // most likely another process of this home serves it
  });
  try {
    await runtime.open();
    log.info({ home: home.folder }, "Started");
    await stopped;
    log.info({}, "Stopping");
  } finally {
    await runtime.close();
    await Promise.all([server?.close(), queue.close(), model.close()]);
  }
}

async function queueFor({ config, store }: Home, log: Log): Promise<Queue> {
  if (!config.redisUrl) return new LocalQueue();
  // Loaded only here, as it would add a quarter to the memory of a default install.
  const { BullMqQueue } = await import("../workers/bullmq-queue.js");
  return new BullMqQueue({ url: config.redisUrl, storeId: await storeId(store), log });
}

function connectorsOf({ config, settings }: Home, log: Log): Connector[] {
  return createOneBotConnectors(
    config.connectors.map((each) => ({ ...each, hears: (chat) => hears(settings, each.id, chat) })),
    { clock, log },
  );
}
