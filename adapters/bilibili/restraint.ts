import { FOREVER, SECOND } from "../../src/base/index.js";
import { CHAT_KINDS, type Chat } from "../../src/ports/index.js";
import { chatKey } from "../connector-kit.js";
import { kindsStopping, type PauseKind, type Pauses } from "./pauses.js";
import { PAUSED } from "./problems.js";
import type { Reporter } from "./reporter.js";
import type { Context } from "./surface.js";

export const SPACING_MS: Record<Chat["kind"], number> = {
  private: 5 * SECOND,
  group: 0,
  comments: 30 * SECOND,
  live: 5 * SECOND,
};
/** How often a bubble asks again while its pause waits for the operator. */
const ASK_AGAIN_MS = 10 * SECOND;
/** The surfaces that can be paused while the account stays online. */
const PAUSED_ALONE = ["private", "comments"] as const;

/** Decides when each surface may send, and keeps the engine from thinking where it may not. */
export class Restraint {
  readonly #context: Context;
  readonly #pauses: Pauses;
  readonly #freeAt = new Map<Chat["kind"], number>();
  /** Chats with a bubble that met a pause. They are silenced at the next review, since `takeSlot` does no I/O. */
  readonly #heldBack = new Map<string, Chat>();

  constructor(context: Context, pauses: Pauses) {
    this.#context = context;
    this.#pauses = pauses;
    // The run before may have sent in its last moment, so a start counts as a send and a crash loop gains nothing.
    for (const kind of CHAT_KINDS) this.space({ kind });
  }

  pauseOn({ kind }: Chat): PauseKind | undefined {
    return this.#pauses.stopping("calls", "sends", kind);
  }

  takeSlot(chat: Chat): number | null {
    const now = this.#context.clock.now();
    const pause = this.pauseOn(chat);
    if (pause) this.#heldBack.set(chatKey(chat), chat);
    if ((this.#freeAt.get(chat.kind) ?? 0) > now + SPACING_MS[chat.kind]) this.space(chat); // the clock went back
    const at = Math.max(pause ? this.#pauses.until(pause) : 0, this.#freeAt.get(chat.kind) ?? 0);
    if (at > now) return at === FOREVER ? now + ASK_AGAIN_MS : at;
    this.space(chat);
    return null;
  }

  /** Called again when a send ends, since it may have waited behind reads. */
  space({ kind }: Pick<Chat, "kind">): void {
    const { origin, clock } = this.#context;
    if (!origin) this.#freeAt.set(kind, clock.now() + SPACING_MS[kind]);
  }

  /** A turn taken during a pause would be paid for, and its reply go stale. */
  async silenceIfPaused(chat: Chat): Promise<void> {
    const pause = this.#pauses.stopping(chat.kind);
    if (!pause) return;
    const peers = this.#pauses.silenced(pause);
    if (!peers.includes(chat.peer)) this.#pauses.setSilenced(pause, [...peers, chat.peer]);
    await this.#context.events.silence(chat, this.#pauses.until(pause));
  }

  /** Alerts the operator to each surface's pause, and frees the chats of those that have ended. */
  async review(reporter: Reporter): Promise<void> {
    for (const [key, chat] of this.#heldBack) {
      await this.silenceIfPaused(chat);
      this.#heldBack.delete(key);
    }
    for (const kind of PAUSED_ALONE) {
      for (const pause of kindsStopping(kind)) {
        await this.#free(kind, pause);
        await reporter.alert(pause, this.#pauses.isOn(pause) ? PAUSED[pause] : null);
      }
    }
  }

  async #free(kind: Chat["kind"], pause: PauseKind): Promise<void> {
    const peers = this.#pauses.silenced(pause);
    if (this.#pauses.stopping(kind) || peers.length === 0) return;
    for (const peer of peers) await this.#context.events.silence({ kind, peer }, null);
    if (!this.#pauses.stopping(kind)) this.#pauses.setSilenced(pause, []);
  }
}
