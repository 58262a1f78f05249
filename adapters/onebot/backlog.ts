import type { Chat } from "../../src/ports/index.js";
import { chatKey } from "../connector-kit.js";

/** About 6,000 ordinary messages. */
const FULL_BYTES = 4 * 1024 * 1024;
/** What even the smallest frame costs to keep. */
const MIN_BYTES = 256;

/** Weighs what has been handed to the engine and is not durable yet, by the size of its frames. */
export class Backlog {
  #bytes = 0;
  #waiters: { atMost: number; wake(): void }[] = [];

  get isFull(): boolean {
    return this.#bytes >= FULL_BYTES;
  }

  /** `work` must not reject. */
  add(work: Promise<unknown>, frameBytes: number): void {
    const bytes = Math.max(frameBytes, MIN_BYTES);
    this.#bytes += bytes;
    void work.then(() => {
      this.#bytes -= bytes;
      if (this.#waiters.length > 0) this.#wake();
    });
  }

  halfEmpty(): Promise<void> {
    return this.#downTo(FULL_BYTES / 2);
  }

  empty(): Promise<void> {
    return this.#downTo(0);
  }

  #downTo(atMost: number): Promise<void> {
    return new Promise((wake) => {
      this.#waiters.push({ atMost, wake });
      this.#wake();
    });
  }

  #wake(): void {
    for (const waiter of this.#waiters) if (this.#bytes <= waiter.atMost) waiter.wake();
    this.#waiters = this.#waiters.filter((waiter) => this.#bytes > waiter.atMost);
  }
}

/** Keeps each chat's events in order while one of them waits. Other chats go on. */
export class ChatOrder {
  readonly #tails = new Map<string, Promise<unknown>>();

  /** Calls `hand` before it returns, unless there is something to wait for. `ready` must not reject. */
  run<T>(chat: Chat, ready: Promise<void> | undefined, hand: () => Promise<T>): Promise<T> {
    const key = chatKey(chat);
    const before = this.#tails.get(key);
    if (!before && !ready) return hand();
    const turn = Promise.all([before, ready]).then(() => {});
    this.#tails.set(key, turn);
    return turn.then(() => {
      if (this.#tails.get(key) === turn) this.#tails.delete(key);
      return hand();
    });
  }
}
