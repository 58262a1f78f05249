import { type Clock, MINUTE } from "../../src/base/index.js";
import type { Chat, ConnectorEvents, Log } from "../../src/ports/index.js";

/** What every part of one running connector is given. */
export interface Context {
  id: string;
  events: ConnectorEvents;
  clock: Clock;
  log: Log;
  hears(chat: Chat): boolean;
  /** Whether pictures are looked at, so that their URLs are worth asking for. */
  sees(): boolean;
  /** Where every rejection from the engine ends. */
  storeFailed(error: unknown): void;
}

/** Logs once a minute at most, as a full disk fails every call and the log may be on that disk. */
export function storeFailureLogger(id: string, clock: Clock, log: Log): Context["storeFailed"] {
  let quietUntil = 0;
  let failures = 0;
  return (error) => {
    failures++;
    if (clock.now() < quietUntil) return;
    // A driver's message can quote the row, so only its code is logged.
    const cause = error instanceof Error ? ((error as NodeJS.ErrnoException).code ?? error.name) : "unknown";
    log.error(
      { connector: id, cause, failures },
      "Cannot store what QQ sends. Check the database and the free disk space",
    );
    quietUntil = clock.now() + MINUTE;
    failures = 0;
  };
}
