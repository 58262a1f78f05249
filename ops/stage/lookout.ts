import { get } from "node:http";
import type { StageConfig } from "../../config/stage.js";
import { reachedAt } from "../../config/values.js";
import { type Clock, SECOND } from "../../src/base/index.js";

export const LOOKOUT_MS = SECOND;

/** Learns whether a page is open. It asks the stage's listener, which may belong to another process of the home. */
export class Lookout {
  /** As of the last look. */
  isWatched = false;
  readonly #url: string;
  readonly #clock: Clock;
  #timer: unknown;

  constructor({ listen, token }: StageConfig, clock: Clock) {
    this.#url = `http://${reachedAt(listen)}/${token}/watched`;
    this.#clock = clock;
  }

  start(): void {
    this.stop();
    this.#timer = this.#clock.setTimeout(() => this.start(), LOOKOUT_MS);
    void this.look();
  }

  stop(): void {
    this.#clock.clearTimeout(this.#timer);
  }

  async look(): Promise<boolean> {
    this.isWatched = await new Promise((resolve) => {
      get(this.#url, { signal: AbortSignal.timeout(5 * SECOND) }, (response) =>
        resolve(response.resume().statusCode === 204),
      ).on("error", () => resolve(false));
    });
    return this.isWatched;
  }
}
