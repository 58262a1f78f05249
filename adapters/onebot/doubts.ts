import { MINUTE } from "../../src/base/index.js";
import type { Chat } from "../../src/ports/index.js";
import type { Context } from "./context.js";
import { chatKey } from "./cursors.js";
import type { Groups } from "./groups.js";

const DOUBTS_TO_REST = 3;
const FIRST_REST_MS = MINUTE;
const LONGEST_REST_MS = 15 * MINUTE;

/** Rests a chat whose sends keep going unconfirmed. Pressing on, as into a group under risk control, gets accounts banned. */
export class Doubts {
  readonly #context: Context;
  readonly #groups: Groups;
  readonly #inARow = new Map<string, number>();

  constructor(context: Context, groups: Groups) {
    this.#context = context;
    this.#groups = groups;
  }

  add(chat: Chat): void {
    const count = (this.#inARow.get(chatKey(chat)) ?? 0) + 1;
    this.#inARow.set(chatKey(chat), count);
    if (count < DOUBTS_TO_REST) return;
    const restMs = Math.min(FIRST_REST_MS * 2 ** (count - DOUBTS_TO_REST), LONGEST_REST_MS);
    this.#rest(chat, this.#context.clock.now() + restMs);
  }

  /** A send there got a definite answer, or an echo came. */
  settle(chat: Chat): void {
    if ((this.#inARow.get(chatKey(chat)) ?? 0) >= DOUBTS_TO_REST) this.#rest(chat, null);
    this.#inARow.delete(chatKey(chat));
  }

  #rest(chat: Chat, until: number | null): void {
    // A group may be silenced for other reasons too.
    if (chat.kind === "group") this.#groups.rest(chat, until);
    else this.#context.events.silence(chat, until).catch(this.#context.storeFailed);
  }
}
