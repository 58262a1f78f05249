import { isDeepStrictEqual } from "node:util";
import { SECOND } from "../../src/base/index.js";
import type { ConnectorStatus } from "../../src/ports/index.js";
import { Alarm } from "./alarm.js";
import type { Context } from "./context.js";

const RETRY_MS = 5 * SECOND;

/** Tells the engine of each change of status, and retries: a lost `online` would leave the persona silent for good. */
export class Reporter {
  readonly #context: Context;
  readonly #alarm: Alarm;
  #latest: ConnectorStatus | undefined;

  constructor(context: Context) {
    this.#context = context;
    this.#alarm = new Alarm(context.clock);
  }

  report(status: ConnectorStatus): void {
    if (isDeepStrictEqual(status, this.#latest)) return;
    this.#latest = status;
    this.#deliver(status);
  }

  /** The last report, which is tried once. */
  async finish(status: ConnectorStatus): Promise<void> {
    this.#latest = undefined;
    this.#alarm.clear();
    await this.#context.events.report(status).catch(this.#context.storeFailed);
  }

  #deliver(status: ConnectorStatus): void {
    this.#alarm.clear();
    this.#context.events.report(status).catch((error) => {
      this.#context.storeFailed(error);
      if (status === this.#latest) this.#alarm.set(RETRY_MS, () => this.#deliver(status));
    });
  }
}
