import { z } from "zod";
import { SECOND } from "../../src/base/index.js";
import { parseJson } from "../../src/model/index.js";
import type { Context } from "./context.js";

const RETRY_MS = 5 * SECOND;
export const MAX_WAITING = 2000;
const NOTE = "cursor";

const cursor = z.object({ sessionId: z.string(), seq: z.int(), name: z.string() });

/** A place in a gateway session. It keeps the bot's name, which a resumed session is not told again. */
export type Cursor = z.infer<typeof cursor>;

/** One call to the engine. It may be made again if it, or one before it, is rejected. */
export type Write = () => Promise<unknown>;

/**
 * Hands writes to the engine in order, and retries until they are stored. The cursor moves only past what is stored,
 * so whatever a crash or a stop leaves here is replayed by QQ.
 */
export class Backlog {
  readonly #context: Context;
  readonly #writes: Write[] = [];
  #stored: Cursor | null;
  #heard: Cursor | null;
  #draining: Promise<void> | undefined;
  #retryNow: (() => void) | undefined;
  #isStopping = false;

  constructor(context: Context, notes: ReadonlyMap<string, string>) {
    this.#context = context;
    this.#stored = cursor.safeParse(parseJson(notes.get(NOTE) ?? "")).data ?? null;
    this.#heard = this.#stored;
  }

  /** Where to resume. Null if there is no session. */
  get cursor(): Cursor | null {
    return this.#stored;
  }

  get isFull(): boolean {
    return this.#writes.length >= MAX_WAITING;
  }

  add(...writes: Write[]): void {
    this.#writes.push(...writes);
    if (this.#writes.length > 0) this.#draining ??= this.#drain();
  }

  /** Takes effect once everything added so far is stored. */
  moveTo(cursor: Cursor | null): void {
    this.#heard = cursor;
    if (cursor !== this.#stored) this.#draining ??= this.#drain();
  }

  async empty(): Promise<void> {
    await this.#draining;
  }

  /** From now on a rejection is final, so that `empty` resolves even on a full disk. */
  stopRetrying(): void {
    this.#isStopping = true;
    this.#retryNow?.();
  }

  async #drain(): Promise<void> {
    const { clock, log, options } = this.#context;
    let hasFailed = false;
    do {
      try {
        await this.#storeAll();
      } catch (error) {
        if (!hasFailed) log.error({ connector: options.id, cause: String(error) }, "What QQ sent cannot be stored yet");
        hasFailed = true;
        if (this.#isStopping) break;
        await new Promise<void>((resolve) => {
          const timer = clock.setTimeout(resolve, RETRY_MS);
          this.#retryNow = () => resolve(clock.clearTimeout(timer));
        });
      }
    } while (this.#writes.length > 0 || this.#heard !== this.#stored);
    this.#draining = undefined;
  }

  /** The writes are made together, so that they share a commit. */
  async #storeAll(): Promise<void> {
    const reached = this.#heard;
    const results = await Promise.allSettled(this.#writes.map((write) => write()));
    const rejected = results.find((result) => result.status === "rejected");
    this.#writes.splice(0, rejected ? results.indexOf(rejected) : results.length);
    if (rejected) throw rejected.reason;
    if (reached === this.#stored) return;
    await this.#context.events.saveNotes(new Map([[NOTE, JSON.stringify(reached)]]));
    this.#stored = reached;
  }
}
