import { MINUTE } from "../../../src/base/index.js";
import type { Outgoing, ReplyWindow } from "../../../src/ports/index.js";
import type { Said } from "./events.js";

/** The uid of a viewer whom the room does not name. */
export const NOBODY = "0";

/** Chat scrolls away quickly. Someone who paid will wait. */
const CHAT_WINDOW_MS = MINUTE;
const PAID_WINDOW_MS = 10 * MINUTE;
const MAX_BUBBLES = 2;

export function windowFor({ viewer, platformId, isPaid }: Said, now: number): ReplyWindow {
  const closesAt = now + (isPaid ? PAID_WINDOW_MS : CHAT_WINDOW_MS);
  return { handle: `${viewer.id}/${platformId}`, closesAt, maxBubbles: MAX_BUBBLES };
}

/** The form fields that point a danmaku at one viewer, if the bubble asks for that. A quote comes before a mention. */
export function replyFields({ quotes, mentions, window }: Outgoing): Record<string, string> {
  const [uid, platformId] = window?.handle.split("/") ?? [];
  if (uid && quotes !== undefined && quotes === platformId) {
    // An id with a hyphen is of our own making, and means nothing to the room.
    return { reply_mid: uid, ...(!quotes.includes("-") && { replay_dmid: quotes }) };
  }
  const mentioned = mentions.map((speaker) => /^bilibili:(\d+)$/.exec(speaker)?.[1]).find(Boolean);
  return mentioned ? { reply_mid: mentioned } : {};
}
