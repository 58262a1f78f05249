import { z } from "zod";
import { SECOND } from "../../src/base/index.js";
import type { Chat, IncomingRequest } from "../../src/ports/index.js";
import { FACES } from "./faces.js";
import {
  displayName,
  lenient,
  messageId,
  numeric,
  parseJson,
  qqNumber,
  timestamp,
  toSpeaker,
  words,
} from "./fields.js";
import { decodeRow, type Row } from "./row.js";

export const MAX_FRAME_BYTES = 8 * 1024 * 1024;
/** The `user_id` that OneBot gives a whole group. */
export const EVERYONE = "0";
/** How much of each end of an unreadable frame is searched for its `echo`. */
const ENVELOPE_BYTES = 512;

export interface Response {
  kind: "response";
  echo?: string;
  status: string;
  retcode?: number;
  /** The implementation's own error text. It may quote the message, so it is matched but never shown. */
  error: string;
  data: unknown;
}

/** `userId` is whom it is about, or `EVERYONE`. */
export type GroupNotice = { kind: "group"; groupId: string; userId: string; at: number } & (
  | { change: "muted"; durationMs: number }
  | { change: "card"; card: string }
  | { change: "title"; title: string }
  | { change: "unmuted" | "removed" | "joined" | "promoted" | "demoted" }
);

export type Event =
  | { kind: "message"; row: Row }
  | { kind: "recall"; chat: Chat; platformId: string }
  | { kind: "poke"; chat: Chat; from: string; to: string }
  | { kind: "reaction"; chat: Chat; from: string; platformId: string; face?: string }
  | { kind: "typing"; chat: Chat }
  | { kind: "request"; request: IncomingRequest }
  | { kind: "friend"; peer: string }
  | { kind: "heartbeat"; online: boolean }
  | { kind: "login"; online: boolean }
  | GroupNotice
  /** `echo` is set if it seems to have been the answer to a call. */
  | { kind: "bad"; echo?: string };

export type Frame = Response | Event | { kind: "ignored" };

const BAD: Frame = { kind: "bad" };
const IGNORED: Frame = { kind: "ignored" };

const response = z.object({
  status: z.string(),
  retcode: lenient(z.number()),
  echo: words,
  msg: words,
  message: words,
  wording: words,
  data: z.unknown().optional(),
});

const metaEvent = z.object({ status: lenient(z.object({ online: z.boolean() })) });

const emojiId = z.union([z.string(), z.int()]).transform(String);

const notice = z.object({
  notice_type: words,
  sub_type: words,
  time: lenient(timestamp),
  user_id: lenient(qqNumber),
  group_id: lenient(qqNumber),
  sender_id: lenient(qqNumber),
  target_id: lenient(qqNumber),
  event_type: lenient(numeric),
  status_text: words,
  message_id: lenient(messageId),
  operator_id: lenient(qqNumber),
  likes: lenient(z.array(z.object({ emoji_id: emojiId }))),
  code: lenient(emojiId),
  is_add: lenient(z.boolean()),
  duration: lenient(numeric),
  card_new: lenient(displayName),
  name_new: lenient(displayName),
});
type Notice = z.infer<typeof notice>;

/** Never throws. `now` stands in for a missing time. */
export function decodeFrame(bytes: Buffer, now: number): Frame {
  const json = bytes.length > MAX_FRAME_BYTES ? undefined : parseJson(bytes.toString());
  if (json === undefined) return { kind: "bad", echo: findEcho(bytes) };
  if (typeof json !== "object" || json === null) return BAD;
  if (!("post_type" in json)) return decodeResponse(json);
  switch (json.post_type) {
    case "message":
    case "message_sent": {
      const row = decodeRow(json, now);
      return row ? { kind: "message", row } : BAD;
    }
    case "meta_event": {
      const status = metaEvent.safeParse(json).data?.status;
      return status ? { kind: "heartbeat", online: status.online } : IGNORED;
    }
    case "request":
      return decodeRequest(json, now);
    case "notice": {
      const wire = notice.safeParse(json).data;
      return wire ? decodeNotice(wire, now) : BAD;
    }
    default:
      return typeof json.post_type === "string" ? IGNORED : BAD;
  }
}

/** Lets a call learn at once that its answer was refused, so that it can ask for less. */
function findEcho(bytes: Buffer): string | undefined {
  const ends = `${bytes.subarray(0, ENVELOPE_BYTES)} ${bytes.subarray(-ENVELOPE_BYTES)}`;
  return /"echo"\s*:\s*"(\d+)"/.exec(ends)?.[1];
}

function decodeResponse(json: object): Frame {
  const wire = response.safeParse(json).data;
  if (!wire) return BAD;
  const { echo, status, retcode, data } = wire;
  const error = [wire.msg, wire.message || wire.wording].filter(Boolean).join(" ");
  return { kind: "response", echo, status, retcode, error, data };
}

function decodeNotice(wire: Notice, now: number): Frame {
  switch (wire.notice_type) {
    case "bot_offline":
      return { kind: "login", online: false };
    case "friend_add":
      return wire.user_id ? { kind: "friend", peer: wire.user_id } : BAD;
    case "bot_online":
      return { kind: "login", online: true };
    case "friend_recall":
      return decodeWithdrawal("private", wire.user_id, wire.message_id);
    case "group_recall":
      return decodeWithdrawal("group", wire.group_id, wire.message_id);
    case "group_msg_emoji_like":
    case "reaction":
      return decodeReaction(wire);
    case "notify":
      return decodeGesture(wire) ?? decodeGroupNotice(wire, now);
    default:
      return decodeGroupNotice(wire, now);
  }
}

function decodeReaction(wire: Notice): Frame {
  const { group_id: peer, message_id: platformId, likes, code = likes?.[0]?.emoji_id ?? "" } = wire;
  const from = wire.notice_type === "reaction" ? wire.operator_id : wire.user_id;
  if (!peer || !platformId || !from || wire.is_add === false || wire.sub_type === "remove") return IGNORED;
  // A longer id is a code point.
  const isEmoji = /^\d{4,6}$/.test(code);
  const face = isEmoji ? String.fromCodePoint(Number(code)).match(/\p{Emoji}/u)?.[0] : FACES.get(code);
  return { kind: "reaction", chat: { kind: "group", peer }, from, platformId, face };
}

function decodeGesture(wire: Notice): Frame | undefined {
  const { sub_type, user_id, group_id, sender_id, target_id, event_type, status_text } = wire;
  if (!user_id) return undefined;
  const isGroup = group_id !== undefined && group_id !== EVERYONE;
  const chat: Chat = isGroup ? { kind: "group", peer: group_id } : { kind: "private", peer: user_id };
  // In NapCat's private chats `user_id` is the peer, whoever poked.
  if (sub_type === "poke" && target_id) return { kind: "poke", chat, from: sender_id ?? user_id, to: target_id };
  return sub_type === "input_status" && (event_type === 1 || status_text) ? { kind: "typing", chat } : undefined;
}

const request = z.object({
  request_type: words,
  sub_type: words,
  user_id: qqNumber,
  group_id: lenient(qqNumber),
  comment: words,
  time: lenient(timestamp),
  flag: z.union([z.string().min(1).max(256), z.int()]).transform(String),
});

function decodeRequest(json: object, now: number): Frame {
  const wire = request.safeParse(json).data;
  if (!wire) return BAD;
  const { request_type, sub_type, user_id, group_id, comment = "", flag, time = now } = wire;
  // A request to join a group that the account manages is that group's business.
  const peer = request_type === "friend" ? user_id : request_type === "group" && sub_type === "invite" && group_id;
  if (!peer) return IGNORED;
  // A number names one request: the whole flag, or the second field of LLOneBot's for an invitation. Other flags name
  // the sender, and come again with each new one.
  const key = /^(?:\d+\|)?(\d+)(?:\||$)/.exec(flag)?.[1] ?? `${flag} ${time}`;
  const speaker = toSpeaker(user_id);
  return {
    kind: "request",
    request: { kind: request_type === "friend" ? "friend" : "group", peer, speaker, comment, key, handle: flag },
  };
}

function decodeWithdrawal(kind: Chat["kind"], peer: string | undefined, platformId: string | undefined): Frame {
  return peer && platformId ? { kind: "recall", chat: { kind, peer }, platformId } : BAD;
}

function decodeGroupNotice(wire: Notice, now: number): Frame {
  if (!wire.group_id) return IGNORED;
  const about = { kind: "group", groupId: wire.group_id, userId: wire.user_id ?? "", at: wire.time || now } as const;
  switch (wire.notice_type) {
    case "group_ban":
      if (wire.sub_type === "lift_ban") return { ...about, change: "unmuted" };
      return { ...about, change: "muted", durationMs: (wire.duration ?? 0) * SECOND };
    case "group_decrease":
      // A group that is disbanded or that kicks us removes the account, whoever `user_id` names.
      if (wire.sub_type === "disband" || wire.sub_type === "kick_me")
        return { ...about, userId: EVERYONE, change: "removed" };
      return { ...about, change: "removed" };
    case "group_dismiss":
      return { ...about, userId: EVERYONE, change: "removed" };
    case "group_increase":
      return { ...about, change: "joined" };
    case "group_admin":
      return { ...about, change: wire.sub_type === "set" ? "promoted" : "demoted" };
    case "group_card":
      return { ...about, change: "card", card: wire.card_new ?? "" };
    case "notify":
      return wire.name_new ? { ...about, userId: EVERYONE, change: "title", title: wire.name_new } : IGNORED;
    default:
      return IGNORED;
  }
}
