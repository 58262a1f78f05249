import { z } from "zod";
import type { Chat, Echo, Incoming } from "../../src/ports/index.js";
import { displayName, lenient, messageId, qqNumber, type Role, role, timestamp, toSpeaker, words } from "./fields.js";
import { type Content, decodeContent, wireMessage } from "./segments.js";

/** NapCat's nickname for anyone in a temporary chat whom it has not looked up. */
const FILLER_NAME = "临时会话";

const wireRow = z.object({
  post_type: words,
  message_type: z.enum(["private", "group"]),
  message_id: messageId,
  time: lenient(timestamp),
  self_id: lenient(qqNumber),
  user_id: qqNumber,
  target_id: lenient(qqNumber),
  group_id: lenient(qqNumber),
  group_name: lenient(displayName),
  message_seq: lenient(messageId),
  real_seq: lenient(messageId),
  sender: lenient(z.object({ nickname: lenient(displayName), card: lenient(displayName), role: lenient(role) })),
  message: wireMessage,
});

/** A message event or a row of history, which share one shape. It may have no segments. */
export interface Row extends Content {
  platformId: string;
  sentAt: number;
  sequence?: string;
  selfId?: string;
  /** Flagged as the account's own. Lagrange flags nothing, so ask `isOwn`. */
  flaggedOwn: boolean;
  userId: string;
  /** Empty when the sender has no usable name. */
  name: string;
  role?: Role;
  targetId?: string;
  /** Only on a group message: a temporary chat names the group that it began in, yet is private. */
  group?: { id: string; title?: string };
}

/** Undefined if malformed. `now` stands in for a missing time. */
export function decodeRow(json: unknown, now: number): Row | undefined {
  const wire = wireRow.safeParse(json).data;
  if (!wire) return undefined;
  let group: Row["group"];
  if (wire.message_type === "group") {
    if (!wire.group_id) return undefined;
    group = { id: wire.group_id, title: wire.group_name || undefined };
  }
  // NapCat's `message_seq` is only a copy of the id.
  const sequence = wire.real_seq ?? (wire.message_seq === wire.message_id ? undefined : wire.message_seq);
  const { card, nickname = "" } = wire.sender ?? {};
  const { segments, quotes, attachments, sticker } = decodeContent(wire.message, wire.message_id);
  return {
    segments,
    quotes,
    attachments,
    sticker,
    platformId: wire.message_id,
    sentAt: wire.time || now,
    sequence: sequence === "0" ? undefined : sequence,
    selfId: wire.self_id,
    flaggedOwn: wire.post_type === "message_sent",
    userId: wire.user_id,
    name: card || (nickname === FILLER_NAME ? "" : nickname),
    role: wire.sender?.role,
    targetId: wire.target_id,
    group,
  };
}

export function isOwn(row: Row, self: string): boolean {
  return row.flaggedOwn || row.userId === self;
}

/** Undefined for a private message of the account's own that does not say whom it went to. */
export function chatOf(row: Row, self: string): Chat | undefined {
  if (row.group) return { kind: "group", peer: row.group.id };
  const peer = row.userId === self ? row.targetId : row.userId;
  return peer ? { kind: "private", peer } : undefined;
}

/** QQ's own Q群管家, which greets newcomers and answers every mention. */
const GROUP_KEEPER = "2854196310";

function isAutomatic({ userId, segments: [first] }: Row): boolean {
  return userId === GROUP_KEEPER || (first?.kind === "text" && first.text.startsWith("[自动回复]"));
}

export function toIncoming(row: Row, chat: Chat): Incoming {
  return {
    chat,
    platformId: row.platformId,
    sentAt: row.sentAt,
    segments: row.segments,
    speaker: { id: toSpeaker(row.userId), name: row.name || row.userId },
    quotes: row.quotes,
    attachments: row.attachments,
    sequence: row.sequence,
    chatTitle: row.group?.title,
    ...(isAutomatic(row) && { isAutomatic: true }),
  };
}

export function toEcho(row: Row, chat: Chat): Echo {
  const { platformId, sentAt, segments } = row;
  return { chat, platformId, sentAt, segments, ...(isAutomatic(row) && { isAutomatic: true }) };
}
