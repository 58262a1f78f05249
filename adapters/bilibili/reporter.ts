import { isDeepStrictEqual } from "node:util";
import type { ConnectorEvents, ConnectorStatus } from "../../src/ports/index.js";
import type { Problem } from "./problems.js";

/** Tells the engine only of changes. What it fails to store still counts as a change the next time. */
export class Reporter {
  readonly #events: ConnectorEvents;
  readonly #alerts = new Map<string, Problem | null>();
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
  async alert(cause: string, problem: Problem | null): Promise<void> {
    if (isDeepStrictEqual(problem, this.#alerts.get(cause))) return;
    await (problem ? this.#events.raise({ cause, ...problem }) : this.#events.clear(cause));
    this.#alerts.set(cause, problem);
  }
}
