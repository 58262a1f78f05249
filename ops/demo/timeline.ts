import { type Clock, systemClock } from "../../src/base/index.js";
import type { Engine } from "../../src/engine/index.js";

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

  /** Runs an engine up to `time`, going straight to each moment at which something is due. */
  async runUntil(engine: Engine, time: number): Promise<void> {
    do {
      await engine.idle();
      const { dueAt } = await engine.run(({ db }) =>
        db
          .selectFrom("work")
          .select(({ fn }) => fn.min("dueAt").as("dueAt"))
          .executeTakeFirstOrThrow(),
      );
      this.spend(Math.min(dueAt ?? time, time) - this.now());
      await engine.handleDue();
    } while (this.now() < time);
  }

  join(): void {
    this.#past = null;
  }
}
