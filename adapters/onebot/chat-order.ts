import type { Chat } from "../../src/ports/index.js";
import { chatKey } from "../connector-kit.js";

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
