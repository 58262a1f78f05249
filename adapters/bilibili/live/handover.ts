import { SECOND } from "../../../src/clock.js";
import type { ConnectorHost } from "../../../src/connector/port.js";
import type { Context } from "../surface.js";

const MAX_OUTSTANDING = 256;
const RETRY_MS = 5 * SECOND;
const MAX_BAD_INPUTS_PER_SECOND = 10;

type Write = (host: ConnectorHost) => Promise<unknown>;

/**
 * Hands what is heard to the host without waiting for each write, so that they share commits. A room replays nothing,
 * so what the host rejects is kept and offered again. Memory stays flat as long as nothing is read while it `isFull`.
 */
export class Handover {
  readonly #context: Context;
  readonly #inFlight = new Set<Promise<void>>();
  #rejected: Write[] = [];
  /** Behind the rejected ones. */
  #queued: Write[] = [];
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
    if (this.#rejected.length > 0) this.#queued.push(write);
    else this.#offer(write);
  }

  badInput(): void {
    const second = Math.floor(this.#context.clock.now() / SECOND);
    if (second !== this.#badInputs.second) this.#badInputs = { second, count: 0 };
    if (this.#badInputs.count++ < MAX_BAD_INPUTS_PER_SECOND) this.tell((host) => host.badInput());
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

  #offer(write: Write): void {
    const settled: Promise<void> = write(this.#context.host)
      .catch((error: unknown) => this.#keep(write, error))
      .then(() => {
        this.#inFlight.delete(settled);
        if (this.#outstanding <= MAX_OUTSTANDING / 2) for (const resolve of this.#onRoom.splice(0)) resolve();
      });
    this.#inFlight.add(settled);
  }

  #keep(write: Write, error: unknown): void {
    if (this.#rejected.push(write) > 1) return;
    const { id, clock, log } = this.#context;
    const cause = (error as NodeJS.ErrnoException | undefined)?.code;
    log.warn({ connector: id, cause }, "What a live room said could not be stored; trying again");
    this.#retry = clock.setTimeout(() => this.#offerAgain(), RETRY_MS);
  }

  #offerAgain(): void {
    this.#context.clock.clearTimeout(this.#retry);
    const writes = [...this.#rejected, ...this.#queued];
    this.#rejected = [];
    this.#queued = [];
    for (const write of writes) this.#offer(write);
  }
}
