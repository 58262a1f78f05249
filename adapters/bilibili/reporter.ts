import { isDeepStrictEqual } from "node:util";
import type { ConnectorHost, ConnectorStatus } from "../../src/connector/port.js";
import type { Problem } from "./problems.js";

/** Tells the host only of changes. What it fails to store still counts as a change the next time. */
export class Reporter {
  readonly #host: ConnectorHost;
  readonly #alerts = new Map<string, Problem | null>();
  #status: ConnectorStatus | undefined;

  constructor(host: ConnectorHost) {
    this.#host = host;
  }

  async report(status: ConnectorStatus): Promise<void> {
    if (isDeepStrictEqual(status, this.#status)) return;
    await this.#host.report(status);
    this.#status = status;
  }

  /** Null clears it. */
  async alert(cause: string, problem: Problem | null): Promise<void> {
    if (isDeepStrictEqual(problem, this.#alerts.get(cause))) return;
    await (problem ? this.#host.raise({ cause, ...problem }) : this.#host.clear(cause));
    this.#alerts.set(cause, problem);
  }
}
