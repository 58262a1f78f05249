import type { Clock } from "../../src/base/index.js";

/** One timer at most: setting it again replaces the last. */
export class Alarm {
  readonly #clock: Clock;
  #timer: unknown;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get isSet(): boolean {
    return this.#timer !== undefined;
  }

  set(delayMs: number, run: () => void): void {
    this.clear();
    this.#timer = this.#clock.setTimeout(() => {
      this.#timer = undefined;
      run();
    }, delayMs);
  }

  clear(): void {
    if (this.isSet) this.#clock.clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
