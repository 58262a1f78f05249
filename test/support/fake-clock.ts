import { setImmediate as nextTurn } from "node:timers/promises";

/** A clock that moves only when told to. */
export class FakeClock {
  #now;
  #timers = new Set<{ at: number; run: () => void }>();

  constructor(now = Date.UTC(2026, 2, 2, 4)) {
    this.#now = now;
  }

  now = () => this.#now;

  setTimeout = (run, delayMs) => {
    const timer = { at: this.#now + Math.max(0, delayMs), run };
    this.#timers.add(timer);
    return timer;
  };

  clearTimeout = (timer) => {
    this.#timers.delete(timer);
  };

  /** Fires timers in order, and lets `settle` finish what each one started. */
  async advance(ms, settle: () => Promise<unknown> = nextTurn) {
    const end = this.#now + ms;
    for (;;) {
      await settle();
      const next = [...this.#timers].filter((timer) => timer.at <= end).sort((a, b) => a.at - b.at)[0];
      if (!next) break;
      this.#timers.delete(next);
      this.#now = Math.max(this.#now, next.at);
      next.run();
    }
    this.#now = end;
  }

  /** Sets the clock, as an operator does. Timers keep the time that they had left. */
  set(byMs) {
    this.#now += byMs;
    for (const timer of this.#timers) timer.at += byMs;
  }

  /** Moves time without firing anything, as a suspended laptop sees it. */
  jump(ms) {
    this.#now += ms;
  }
}
