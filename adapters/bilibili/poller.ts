import type { Context, Surface } from "./surface.js";

/** Runs one job again and again, never two at once. A failure is logged once, and the next round tries again. */
export class Poller {
  readonly #context: Context;
  readonly #intervalMs: () => number;
  readonly #job: () => Promise<void>;
  #timer: unknown;
  #round: Promise<void> | undefined;
  #isWanted = false;
  #isStopped = false;
  #failure: string | undefined;

  constructor(context: Context, intervalMs: () => number, job: () => Promise<void>) {
    this.#context = context;
    this.#intervalMs = intervalMs;
    this.#job = job;
  }

  /** Starts a round now, or straight after the one under way. */
  poll(): void {
    if (this.#isStopped) return;
    this.#isWanted = true;
    this.#context.clock.clearTimeout(this.#timer);
    this.#round ??= this.#run();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#context.clock.clearTimeout(this.#timer);
    await this.#round;
  }

  async #run(): Promise<void> {
    const { id, clock, log } = this.#context;
    // The job may itself ask for a round, so it must not begin before `#round` is set.
    await Promise.resolve();
    while (this.#isWanted && !this.#isStopped) {
      this.#isWanted = false;
      const failure = await this.#job().then(
        () => undefined,
        (error: Error) => error.message,
      );
      if (failure && failure !== this.#failure) log.error({ connector: id }, failure);
      this.#failure = failure;
    }
    this.#round = undefined;
    if (!this.#isStopped) this.#timer = clock.setTimeout(() => this.poll(), this.#intervalMs());
  }
}

/** A surface that hears by asking. */
export type Polled = Pick<Surface, "send" | "seekProof"> & { poll(): Promise<void> };

export function polled(context: Context, intervalMs: () => number, { poll, ...sending }: Polled): Surface {
  const poller = new Poller(context, intervalMs, poll);
  return { ...sending, start: () => poller.poll(), stop: () => poller.stop() };
}
