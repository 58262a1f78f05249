import pLimit from "p-limit";
import { systemClock } from "../../src/clock.js";
import { t } from "../../src/text.js";
import { UserError } from "../../src/user-error.js";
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
        await wired.persona.open();
      } catch (error) {
        await this.#shut();
        throw error;
      }
    });
  }

  async idle(): Promise<void> {
    await this.#wired?.persona.idle();
  }

  beginClose(): void {
    this.#wired?.persona.beginClose();
    this.#wired?.connector.beginClose();
  }

  close(): Promise<void> {
    this.beginClose();
    return this.#inTurn(() => this.#shut());
  }

  async #shut(): Promise<void> {
    const wired = this.#wired;
    wired?.persona.beginClose();
    // By the real clock, since a fake one may never move again.
    await wired?.persona.close(systemClock);
    this.#wired = undefined;
    await wired?.release();
  }
}
