import pLimit from "p-limit";
import { systemClock, t, UserError } from "../../src/base/index.js";
import { type RuntimeOptions, type Wired, wire } from "./wiring.js";

/** Opens and closes one runtime's parts, any number of times, and never both at once. */
export class Lifecycle {
  readonly #options: RuntimeOptions;
  readonly #inTurn = pLimit(1);
  #wired: Wired | undefined;

  constructor(options: RuntimeOptions) {
    this.#options = options;
  }

  get wired(): Wired {
    if (!this.#wired)
      throw new UserError(t("运行时还没有打开。请先 await open()。", "The runtime is not open. Await open() first."));
    return this.#wired;
  }

  open(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#wired) return;
      const wired = await wire(this.#options);
      this.#wired = wired;
      try {
        await wired.connector.reconcile(["submitted", "unknown"]);
        await wired.engine.open();
      } catch (error) {
        await this.#shut();
        throw error;
      }
    });
  }

  async idle(): Promise<void> {
    await this.#wired?.engine.idle();
  }

  beginClose(): void {
    this.#wired?.engine.beginClose();
    this.#wired?.connector.beginClose();
  }

  close(): Promise<void> {
    this.beginClose();
    return this.#inTurn(() => this.#shut());
  }

  async #shut(): Promise<void> {
    const wired = this.#wired;
    wired?.engine.beginClose();
    // By the real clock, since a fake one may never move again.
    await wired?.engine.close(systemClock);
    this.#wired = undefined;
    await wired?.release();
  }
}
