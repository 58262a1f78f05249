import { type Clock, systemClock } from "../../src/base/index.js";

/** A clock that starts in the past and moves when told to, until it joins the real one. */
export class Timeline implements Clock {
  readonly setTimeout: Clock["setTimeout"] = systemClock.setTimeout;
  readonly clearTimeout: Clock["clearTimeout"] = systemClock.clearTimeout;
  #past: number | null;

  constructor(start: number) {
    this.#past = start;
  }

  now(): number {
    return this.#past ?? systemClock.now();
  }

  /** How far it is behind the real clock. */
  get left(): number {
    return systemClock.now() - this.now();
  }

  /** Does nothing once it has joined. */
  spend(ms: number): void {
    if (this.#past !== null) this.#past += Math.max(ms, 0);
  }

  join(): void {
    this.#past = null;
  }
}
