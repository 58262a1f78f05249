import type { Config } from "../config/load.js";
import { clear, standingAlerts } from "../src/alerts/alerts.js";
import { dropConnectors } from "../src/connector/connectors.js";
import type { Log } from "../src/log.js";
import { captionBytes } from "../src/senses/interpret.js";
import type { Media } from "../src/senses/port.js";
import type { Tx } from "../src/store/transaction.js";
import { defineTexts, type Text, t } from "../src/text.js";
import { dropLeases } from "../src/work/rows.js";
import { serveConsole } from "./console/server.js";
import type { Home } from "./home.js";
import { RESTART_FAILED, watchConfig } from "./live-config.js";
import { assemble, SOLE } from "./parts.js";
import { reloaderOf } from "./reloading.js";
import type { Role } from "./roles.js";
import { openStage } from "./stage/open.js";
import { keepStickers } from "./sticker-folder.js";
import { keepVault } from "./vault-keeper.js";

const TEXTS = defineTexts("bridge", {
  restartFailed: (why: Text) =>
    t(`重启失败，仍在使用原来的连接。${why.zh}`, `The restart failed, so the old connections stay. ${why}`),
  restartAgain: t("请解决后再重启一次。", "Put that right, and restart again."),
});

export interface BridgeOptions {
  log: Log;
  roles: readonly Role[];
  stopped: Promise<unknown>;
  /** Asks the caller to stop this bridge, and run another on the config as it now is. */
  restart(edited: Config): void;
  /** Called once the console is listening and the connectors have started. */
  started(): Promise<void>;
  /** A newer config than the home's, which could not start. All of it that needs no restart is taken up. */
  unstarted?: { config: Config; why: Text };
}

/** Runs a home's persona until `stopped` resolves. The caller holds the home's lock. */
export async function runBridge(home: Home, options: BridgeOptions): Promise<void> {
  const { log, roles, stopped, restart, started, unstarted } = options;
  const { folder, config } = home;
  const isConsole = roles.includes("console");
  const parts = await assemble(home, roles, log);
  const { persona, model, queue, clock, page } = parts;
  const reloader = reloaderOf(home, parts, log);
  const watch = watchConfig(folder, clock, reloader);
  const stopMirroring = isConsole ? keepVault(folder, persona, clock, log) : undefined;
  const closing = new AbortController();

  async function caption({ bytes }: Media): Promise<string | null> {
    const seen = await captionBytes(persona, parts.senses, bytes, closing.signal);
    return "caption" in seen ? seen.caption : null;
  }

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
        config: () => parts.config,
        reload: watch.reload,
        restart: () => restart(parts.config),
        closing: closing.signal,
      }).catch((error) => {
        if (!config.redisUrl || !roles.includes("worker")) throw error;
        return void log.warn({}, error.message); // most likely another process of this home serves it
      });
    await persona.run((tx) => clearLeftovers(tx, config));
    if (unstarted) {
      await reloader.changed(unstarted.config);
      await parts.setAlert(RESTART_FAILED, {
        problem: TEXTS.restartFailed(unstarted.why),
        fix: TEXTS.restartAgain,
      });
    }
    await persona.open();
    if (isConsole) stage = await openStage({ home, persona, clock, log }, parts.voices);
    if (isConsole) stopStickers = keepStickers(folder, clock, { persona, log, caption });
    log.info({ home: folder, roles }, "Started");
    await started();
    await stopped;
    log.info({}, "Stopping");
  } finally {
    home.store.hurry?.();
    closing.abort();
    watch.stop();
    await persona.close();
    await Promise.all([stopMirroring?.(), stopStickers?.(), stage?.close()]);
    await Promise.all([server?.close(), parts.close()]);
  }
}

/** Ends the leases and alerts of an earlier run that nothing else would end. */
async function clearLeftovers(tx: Tx, config: Config): Promise<void> {
  // Our lock on the home proves that no bridge without Redis is alive, and such a one's leases never lapse.
  await dropLeases(tx, SOLE);
  await dropConnectors(tx, SOLE);
  for (const { cause } of await standingAlerts(tx, tx.now))
    if (cause.startsWith("mcp:") && !(cause.slice(4) in config.mcp)) await clear(tx, cause);
  await clear(tx, "config");
  await clear(tx, RESTART_FAILED);
  if (!config.redisUrl) await clear(tx, "redis");
}
