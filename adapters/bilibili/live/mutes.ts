import { type Clock, HOUR } from "../../../src/base/index.js";
import type { Chat } from "../../../src/ports/index.js";
import type { Handover } from "./handover.js";
import { FIXES, PROBLEMS } from "./problems.js";

/** A room tells neither the length of a mute nor its end. After this long one reply is tried, and may renew it. */
const SILENCE_MS = HOUR;

/** Where the account has been muted. */
export class Mutes {
  readonly #handover: Handover;
  readonly #clock: Clock;
  /** Any other room may hold a mute from before a restart. */
  readonly #knownFree = new Set<string>();

  constructor(handover: Handover, clock: Clock) {
    this.#handover = handover;
    this.#clock = clock;
  }

  impose(chat: Chat): void {
    this.#knownFree.delete(chat.peer);
    const until = this.#clock.now() + SILENCE_MS;
    const alert = {
      cause: causeOf(chat),
      problem: PROBLEMS.muted(chat.peer),
      fix: FIXES.askToUnmute,
    };
    this.#handover.tell((events) => events.silence(chat, until));
    this.#handover.tell((events) => events.raise(alert));
  }

  /** The account was heard in the room. */
  lift(chat: Chat): void {
    if (this.#knownFree.has(chat.peer)) return;
    this.#knownFree.add(chat.peer);
    this.#handover.tell((events) => events.silence(chat, null));
    this.#handover.tell((events) => events.clear(causeOf(chat)));
  }
}

function causeOf(chat: Chat): string {
  return `live-muted:${chat.peer}`;
}
