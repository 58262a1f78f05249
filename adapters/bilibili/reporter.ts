import { isDeepStrictEqual } from "node:util";
import type { Fault } from "../../src/base/index.js";
import type { ConnectorEvents, ConnectorStatus } from "../../src/ports/index.js";

/** Tells the engine only of changes. What it fails to store still counts as a change the next time. */
export class Reporter {
  readonly #events: ConnectorEvents;
  readonly #alerts = new Map<string, Fault | null>();
  #status: ConnectorStatus | undefined;

  constructor(events: ConnectorEvents) {
    this.#events = events;
  }

  async report(status: ConnectorStatus): Promise<void> {
    if (isDeepStrictEqual(status, this.#status)) return;
    await this.#events.report(status);
    this.#status = status;
  }

  /** Null clears it. */
  async alert(cause: string, problem: Fault | null): Promise<void> {
    if (isDeepStrictEqual(problem, this.#alerts.get(cause))) return;
    await (problem ? this.#events.raise({ cause, ...problem }) : this.#events.clear(cause));
    this.#alerts.set(cause, problem);
  }
}
