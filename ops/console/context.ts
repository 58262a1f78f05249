import type { TerminalConnector } from "../../adapters/terminal/connector.js";
import type { Config } from "../../config/schema.js";
import type { Clock } from "../../src/base/index.js";
import type { Engine } from "../../src/engine/index.js";
import type { Log, Model, Queue } from "../../src/ports/index.js";
import type { Moment } from "../../src/reports/index.js";
import type { Home } from "../home/home.js";

/** The running bridge, as the console sees it. */
export interface Context {
  /** With the config that the bridge started on. */
  home: Home;
  /** As last reloaded. */
  config(): Config;
  engine: Engine;
  model: Model;
  queue: Queue;
  clock: Clock;
  log: Log;
  /** The connector of the operator's chat in the page. */
  page: Pick<TerminalConnector, "id" | "type">;
  /** Takes up config.yaml as it now is, or rejects with what is wrong in it. */
  reload(): Promise<void>;
  /** Aborted when the bridge begins to stop. */
  closing: AbortSignal;
  /** Its model and platforms are scripted, whatever the config says. */
  isDemo?: boolean;
  /** Stops the bridge, this console included, and starts it again on the config as it now is. */
  restart(): void;
}

export function momentOf({ home, clock, engine }: Context): Moment {
  return { db: home.store.db, now: clock.now(), settings: engine.settings };
}
