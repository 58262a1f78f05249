import { MINUTE } from "../../src/base/index.js";
import type { Chat, Outgoing } from "../../src/ports/index.js";
import { numberOf } from "./fields.js";
import type { Action, Remote } from "./link.js";

/** NapCat keeps 5,000 ids, which even a very busy account takes longer than this to use up. */
const ID_LASTS_MS = 10 * MINUTE;

/**
 * Always a segment array, since a string would be searched for CQ codes. Never `send_msg` and never a `group_id` on a
 * private send, since either can put a private reply in a group.
 */
export function encodeSend(outgoing: Outgoing, remote: Remote, now: number): Action {
  const { chat, text, quotes, mentions, media } = outgoing;
  const mentioned = chat.kind === "group" ? mentions.flatMap((speaker) => numberOf(speaker) ?? []) : [];
  const message = media
    ? [encodeMedia(media)]
    : [
        ...(quotes ? [{ type: "reply", data: { id: quotes, seq: quotedSequence(outgoing, remote, now) } }] : []),
        ...mentioned.map((qq) => ({ type: "at", data: { qq } })),
        { type: "text", data: { text: mentioned.length > 0 ? ` ${text}` : text } },
      ];
  return encodeMessage(chat, message, remote);
}

export function encodeMessage(chat: Chat, message: readonly object[], { dialect }: Remote): Action {
  const params = { message, ...dialect.sendParams };
  return chat.kind === "group"
    ? { action: "send_group_msg", params: { group_id: Number(chat.peer), ...params } }
    : { action: "send_private_msg", params: { user_id: Number(chat.peer), ...params } };
}

/**
 * A quote of a forgotten id is dropped without a word. The sequence overrides the id and a notice can share it, so it
 * is given only where the id may be gone.
 */
function quotedSequence({ chat, quoted }: Outgoing, { dialect, link }: Remote, now: number): number | undefined {
  if (!quoted || !dialect.forgetsIds || chat.kind !== "group") return undefined;
  return quoted.storedAt < Math.max(link.openedAt, now - ID_LASTS_MS)
    ? Number(quoted.sequence) || undefined
    : undefined;
}

/** As base64, since a path would be one on the implementation's machine. It turns audio into SILK itself. */
function encodeMedia({ kind, bytes }: NonNullable<Outgoing["media"]>): object {
  const file = `base64://${Buffer.from(bytes).toString("base64")}`;
  // Implementations spell the mark of a sticker in two ways.
  return kind === "voice"
    ? { type: "record", data: { file } }
    : { type: "image", data: { file, sub_type: 1, subType: 1 } };
}

export function encodeTyping(peer: string): Action {
  return { action: "set_input_status", params: { user_id: Number(peer), event_type: 1 } };
}
