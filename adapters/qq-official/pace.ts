import { MINUTE } from "../../src/base/index.js";
import type { Chat } from "../../src/ports/index.js";
import { keyOf } from "./ids.js";

/** Each minute. The bot's is the rate for an unverified developer. */
const PER_BOT = 30;
const PER_CHAT = 20;

/** QQ's limits on sends without a window. */
export class Pace {
  #sends: { chat: string; at: number }[] = [];

  count(chat: Chat, now: number): void {
    this.#sends = [...this.#sends.filter(({ at }) => at + MINUTE > now), { chat: keyOf(chat), at: now }];
  }

  /** Null if one may go now. */
  fullUntil(chat: Chat, now: number): number | null {
    const here = this.#sends.filter((send) => send.chat === keyOf(chat));
    const until = Math.max(...[this.#sends.at(-PER_BOT), here.at(-PER_CHAT)].map((it) => (it ? it.at + MINUTE : 0)));
    return until > now ? until : null;
  }
}
