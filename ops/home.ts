import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type HomeLock, lockHome } from "../adapters/sqlite/home-lock.js";
import { openSqliteStore } from "../adapters/sqlite/store.js";
import { type Config, loadConfig, settingsOf } from "../config/load.js";
import { systemClock } from "../src/clock.js";
import type { Log } from "../src/log.js";
import { Refusal } from "../src/refusal.js";
import type { Settings } from "../src/settings.js";
import type { Store } from "../src/store/store.js";
import { Transactions } from "../src/store/transaction.js";

/** One persona's folder, opened. */
export interface Home {
  folder: string;
  config: Config;
  settings: Settings;
  store: Store;
}

export function homeFolder(): string {
  return resolve(process.env.PERSONA_HOME || join(homedir(), ".persona-bridge"));
}

export async function openHome(folder: string, config: Config = loadConfig(folder)): Promise<Home> {
  return { folder, config, settings: settingsOf(config), store: await openSqliteStore(join(folder, "persona.db")) };
}

export async function inHome<T>(use: (home: Home) => Promise<T>): Promise<T> {
  const home = await openHome(homeFolder());
  try {
    return await use(home);
  } finally {
    await home.store.close();
  }
}

const SILENT: Log = { debug() {}, info() {}, warn() {}, error() {} };

/** For a command, which reports for itself. It rings nothing: a running bridge finds its writes within a second. */
export function transactionsOf({ store, settings }: Home): Transactions {
  return new Transactions({
    store,
    clock: systemClock,
    log: SILENT,
    holder: "command",
    settings: () => settings,
    ring() {},
  });
}

const BRIDGE_LOCK = "bridge.lock";

/** Only processes that share a queue may share a home. The wait rides out a look by `isRunning`. */
export function lockForBridge(folder: string, { redisUrl }: Config): HomeLock {
  const lock = lockHome(join(folder, BRIDGE_LOCK), redisUrl ? "shared" : "exclusive", 1000);
  if (lock) return lock;
  throw new Refusal(
    `A bridge is already running in ${folder}. Stop it first, or set PERSONA_HOME to another folder. ` +
      "Several may share a home only if all were started with redisUrl.",
  );
}

export function isRunning(folder: string): boolean {
  const lock = lockHome(join(folder, BRIDGE_LOCK), "exclusive", 50);
  lock?.release();
  return lock === null;
}
