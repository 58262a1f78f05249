import { statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { definitionFile, definitionIds, overridesFile } from "../../config/character-files.js";
import { listFiles } from "../../config/filter.js";
import { loadConfig, parseSource, readSource } from "../../config/load.js";
import { ConfigError } from "../../config/problem.js";
import type { Config } from "../../config/schema.js";
import { type Clock, defineTexts, type Text, t } from "../../src/base/index.js";
import { chatRulesSchema, type Log } from "../../src/ports/index.js";
import type { Home } from "../home/home.js";
import { engineSettings } from "../home/settings.js";
import type { Parts } from "./parts.js";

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

/** The word lists that config.yaml names, whether or not they can be read. */
function listsIn(folder: string): string[] {
  try {
    return listFiles(folder, parseSource(readSource(folder)).config.filter);
  } catch {
    return []; // nothing is taken up until config.yaml or .env changes
  }
}

/** A file that cannot be looked at is left to the loader, which says why. */
function versionOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return `${stats?.size} ${stats?.mtimeMs} ${stats?.ino} ${stats?.mode}`;
  } catch {
    return "unreadable";
  }
}

/**
 * Reloads the config once a change to it, to `.env`, to a character or to a word list has stood for one look. It polls
 * because editors save by replacing a file, or by emptying it first, and some mounts give no events.
 */
export function watchConfig(folder: string, clock: Clock, listener: ConfigListener): ConfigWatch {
  let lists = listsIn(folder);
  const look = (): string =>
    [join(folder, "config.yaml"), join(folder, ".env"), overridesFile(folder), ...lists]
      .concat(definitionIds(folder).map((id) => definitionFile(folder, id)))
      .map(versionOf)
      .join();
  let loaded = look();
  let last = loaded;
  let timer: unknown;

  async function reload(): Promise<void> {
    lists = listsIn(folder);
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

const READ_AT_START = [
  "console",
  "redisUrl",
  "databaseUrl",
  "logLevel",
  "mcp",
  "plugins",
  "senses",
  "speech",
  "stage",
] as const;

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

const TEXTS = defineTexts("reload", {
  refused: (why: Text) =>
    t(`仍在使用旧的设置，原因：${why.zh.replace(/[^。？]$/, "$&。")}`, `The old settings stay, because ${why}`),
  correct: t("请改正文件后重新保存。", "Correct the file and save it again."),
});

/** Has a running bridge take up all of an edit that needs no restart. `home` has the config that it started on. */
export function reloaderOf({ config, settings }: Home, parts: Parts, log: Log): ConfigListener {
  const { engine, model, setAlert } = parts;
  return {
    async changed(edited) {
      const next = engineSettings(edited);
      parts.config = edited;
      model.configure(edited.model);
      // A connector that was struck out runs on until a restart, and must keep its group lists till then.
      await engine.updateSettings({
        ...next,
        senses: settings.senses,
        speech: settings.speech,
        stage: settings.stage,
        chatRules: { ...engine.settings.chatRules, ...next.chatRules },
      });
      await setAlert("config", null);
      const waiting = needRestart(config, edited);
      if (waiting.length > 0)
        log.warn({}, `The config is reloaded, but these change only at a restart: ${waiting.join(", ")}`);
      else log.info({}, "The config is reloaded");
    },
    async refused(why) {
      await setAlert("config", null); // each bad edit is told of, even if the last was bad too
      await setAlert("config", {
        problem: TEXTS.refused(why),
        fix: TEXTS.correct,
      });
    },
  };
}
