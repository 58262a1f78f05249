import { SECOND } from "../../../src/base/index.js";
import type { ConnectorEvents } from "../../../src/ports/index.js";
import type { Context } from "../surface.js";

const MAX_OUTSTANDING = 256;
const RETRY_MS = 5 * SECOND;
/** A write that is rejected this often, with others stored in between, is itself at fault. */
const MAX_STRIKES = 3;
const MAX_BAD_INPUTS_PER_SECOND = 10;

type Write = (events: ConnectorEvents) => Promise<unknown>;

interface Job {
  write: Write;
  strikes: number;
  /** How many writes had been stored when it was last rejected. */
  storedBefore?: number;
}

/**
 * Hands what is heard to the engine without waiting for each write, so that they share commits. A room replays nothing,
 * so what the engine rejects is kept and offered again. Memory stays flat as long as nothing is read while it `isFull`.
 */
export class Handover {
  readonly #context: Context;
  readonly #inFlight = new Set<Promise<void>>();
  #rejected: Job[] = [];
  /** Behind the rejected ones. */
  #queued: Job[] = [];
  #stored = 0;
  #retry: unknown;
  #onRoom: (() => void)[] = [];
  #badInputs = { second: 0, count: 0 };

  constructor(context: Context) {
    this.#context = context;
  }

  get isFull(): boolean {
    return this.#outstanding >= MAX_OUTSTANDING;
  }

  get #outstanding(): number {
    return this.#inFlight.size + this.#rejected.length + this.#queued.length;
  }

  /** Resolves when there is room for more. */
  async room(): Promise<void> {
    if (this.isFull) await new Promise<void>((resolve) => this.#onRoom.push(resolve));
  }

  tell(write: Write): void {
    const job = { write, strikes: 0 };
    if (this.#rejected.length > 0) this.#queued.push(job);
    else this.#offer(job);
  }

  badInput(): void {
    const second = Math.floor(this.#context.clock.now() / SECOND);
    if (second !== this.#badInputs.second) this.#badInputs = { second, count: 0 };
    if (this.#badInputs.count++ < MAX_BAD_INPUTS_PER_SECOND) this.tell((events) => events.badInput());
  }

  /** Gives whatever is kept a last try. */
  async finish(): Promise<void> {
    const { id, clock, log } = this.#context;
    await Promise.all(this.#inFlight);
    this.#offerAgain();
    await Promise.all(this.#inFlight);
    clock.clearTimeout(this.#retry);
    const lost = this.#outstanding;
    if (lost > 0) log.error({ connector: id, lost }, "Some of what a live room said could not be stored, and is lost");
  }

  #offer(job: Job): void {
    const settled: Promise<void> = job
      .write(this.#context.events)
      .then(
        () => this.#stored++,
        (error: unknown) => this.#keep(job, error),
      )
      .then(() => {
        this.#inFlight.delete(settled);
        if (this.#outstanding <= MAX_OUTSTANDING / 2) for (const resolve of this.#onRoom.splice(0)) resolve();
      });
    this.#inFlight.add(settled);
  }

  #keep(job: Job, error: unknown): void {
    const { id, clock, log } = this.#context;
    const cause = (error as NodeJS.ErrnoException | undefined)?.code;
    if (job.storedBefore !== this.#stored) job.strikes++;
    job.storedBefore = this.#stored;
    if (job.strikes >= MAX_STRIKES) {
      log.error({ connector: id, cause }, "One thing from a live room cannot be stored, and is dropped");
      return;
    }
    if (this.#rejected.push(job) > 1) return;
    log.warn({ connector: id, cause }, "What a live room said could not be stored; trying again");
    this.#retry = clock.setTimeout(() => this.#offerAgain(), RETRY_MS);
  }

  #offerAgain(): void {
    this.#context.clock.clearTimeout(this.#retry);
    const jobs = [...this.#rejected, ...this.#queued];
    this.#rejected = [];
    this.#queued = [];
    for (const job of jobs) this.#offer(job);
  }
}
