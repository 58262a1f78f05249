import { statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { definitionFile, definitionIds, overridesFile } from "../../config/character-files.js";
import { type Config, ConfigError, loadConfig } from "../../config/load.js";
import type { Clock } from "../../src/base/index.js";
import { type Text, t } from "../../src/base/index.js";
import { chatRulesSchema } from "../../src/ports/index.js";

export interface ConfigListener {
  changed(config: Config): Promise<void>;
  refused(why: Text): Promise<void>;
}

export interface ConfigWatch {
  /** Takes up the file now, or rejects with what is wrong in it. */
  reload(): Promise<void>;
  stop(): void;
}

const POLL_MS = 500;

/**
 * Reloads the config once a change to it, to `.env` or to a character has stood for one look. It polls because editors
 * save by replacing a file, or by emptying it first, and some mounts give no events.
 */
export function watchConfig(folder: string, clock: Clock, listener: ConfigListener): ConfigWatch {
  const look = (): string =>
    [join(folder, "config.yaml"), join(folder, ".env"), overridesFile(folder)]
      .concat(definitionIds(folder).map((id) => definitionFile(folder, id)))
      .map((file) => statSync(file, { throwIfNoEntry: false }))
      .map((stats) => `${stats?.size} ${stats?.mtimeMs} ${stats?.ino}`)
      .join();
  let loaded = look();
  let last = loaded;
  let timer: unknown;

  async function reload(): Promise<void> {
    loaded = look();
    await listener.changed(loadConfig(folder));
  }

  async function poll(): Promise<void> {
    timer = clock.setTimeout(() => poll().catch(() => {}), POLL_MS); // a store that cannot be written has said so
    const [before, now] = [last, look()];
    last = now;
    if (now !== before || now === loaded) return;
    loaded = now;
    if (now.startsWith("0 ")) return listener.refused(t("config.yaml 是空的。", "config.yaml is empty."));
    try {
      await reload();
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      await listener.refused(error.text);
    }
  }

  void poll();
  return { reload, stop: () => clock.clearTimeout(timer) };
}

const READ_AT_START = ["console", "redisUrl", "databaseUrl", "logLevel", "mcp", "senses", "speech", "stage"] as const;

/** The keys that differ between two configs and take effect only at a start. */
export function needRestart(running: Config, edited: Config): string[] {
  const fixed = (config: Config): Record<string, unknown> => ({
    ...Object.fromEntries(READ_AT_START.map((key) => [key, config[key]])),
    "model.concurrency": config.model.concurrency,
    connectors: config.connectors.map((each) =>
      Object.entries(each).filter(([key]) => !(key in chatRulesSchema.shape)),
    ),
  });
  const [before, after] = [fixed(running), fixed(edited)];
  return Object.keys(before).filter((key) => !isDeepStrictEqual(before[key], after[key]));
}

/** The cause of the alert that stands after a restart has fallen back on the old connections. */
export const RESTART_FAILED = "restart";
