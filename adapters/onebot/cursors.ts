import { MINUTE, SECOND } from "../../src/base/index.js";
import type { Chat } from "../../src/ports/index.js";
import { chatKey } from "../connector-kit.js";
import type { Context } from "./context.js";

/** How long after a message an older one may still arrive, or a dead link go unnoticed. */
export const MARGIN_MS = 2 * MINUTE;

const NOTE = /^cursor:(private|group):(\d+)$/;

/**
 * For each chat, a platform time before which everything has been stored. A cursor trails the newest stored message by
 * a margin, and steps past it once the chat has been quiet that long, so that a quiet chat needs no catching up.
 */
export class Cursors {
  readonly #context: Context;
  readonly #saved = new Map<string, { chat: Chat; at: number }>();
  readonly #ahead = new Map<string, { chat: Chat; sentAt: number; storedAt: number }>();

  constructor(context: Context) {
    this.#context = context;
  }

  async load(): Promise<void> {
    for (const [key, value] of await this.#context.events.loadNotes()) {
      const [, kind, peer] = NOTE.exec(key) ?? [];
      if (!peer || !Number.isFinite(Number(value))) continue;
      const chat: Chat = { kind: kind === "group" ? "group" : "private", peer };
      this.#saved.set(chatKey(chat), { chat, at: Number(value) });
    }
  }

  of(chat: Chat): number | undefined {
    return this.#saved.get(chatKey(chat))?.at;
  }

  chats(): Chat[] {
    return [...this.#saved.values()].map(({ chat }) => chat);
  }

  /** Only remembers it. Nothing moves until `flush`. */
  stored(chat: Chat, sentAt: number): void {
    const key = chatKey(chat);
    const storedAt = this.#context.clock.now();
    // One message dated next year must not hide all that come before then.
    const newest = Math.max(Math.min(sentAt, storedAt), this.#ahead.get(key)?.sentAt ?? 0);
    this.#ahead.set(key, { chat, sentAt: newest, storedAt });
  }

  /** Advances, in one write, the chats that are known to have no hole. */
  async flush(isCaughtUp: (chat: Chat) => boolean): Promise<void> {
    const { clock, events, storeFailed } = this.#context;
    const notes = new Map<string, string>();
    for (const [key, { chat, sentAt, storedAt }] of this.#ahead) {
      if (!isCaughtUp(chat)) continue;
      const isQuiet = clock.now() - storedAt >= MARGIN_MS;
      if (isQuiet) this.#ahead.delete(key);
      const at = isQuiet ? sentAt + SECOND : sentAt - MARGIN_MS;
      if (at <= (this.of(chat) ?? 0)) continue;
      this.#saved.set(key, { chat, at });
      notes.set(`cursor:${key}`, String(at));
    }
    // A write that fails leaves older cursors, which only costs the next catch-up some repeats.
    if (notes.size > 0) await events.saveNotes(notes).catch(storeFailed);
  }
}
