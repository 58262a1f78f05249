import { z } from "zod";
import { MINUTE, SECOND, type Segment, type SpeakerId, wordsOf } from "../../src/base/index.js";
import type { Chat, Incoming, SendOutcome } from "../../src/ports/index.js";
import { accountOf, line, maybe, opaqueId, openid, privateChat, toSpeaker } from "./fields.js";
import { REASONS } from "./reasons.js";
import { attachment, decodeAttachment, decodeContent, linkOf } from "./segments.js";

const WINDOWS = { private: { lastsMs: 60 * MINUTE, maxBubbles: 4 }, group: { lastsMs: 5 * MINUTE, maxBubbles: 5 } };
/** For a send that is submitted at the last moment to arrive in time. */
const MARGIN_MS = 20 * SECOND;
const QUOTING = 103;

export interface MessageEvent {
  kind: "message";
  message: Incoming;
  /** QQ's quotes name a message by an index of their own, not by its id. */
  index: string | undefined;
  quotedIndex: string | undefined;
  /** It mentions someone, and the event does not say whether that is the bot. */
  mayBeAddressed: boolean;
}

export type Change = "added" | "removed" | "active_on" | "active_off";

export type Event =
  | MessageEvent
  | { kind: "change"; chat: Chat; change: Change; at: number }
  | { kind: "audit"; auditId: string; outcome: SendOutcome }
  | { kind: "ignored" | "bad" };

const CHANGES = new Map<string, ["private" | "group", Change]>([
  ["FRIEND_ADD", ["private", "added"]],
  ["FRIEND_DEL", ["private", "removed"]],
  ["C2C_MSG_RECEIVE", ["private", "active_on"]],
  ["C2C_MSG_REJECT", ["private", "active_off"]],
  ["GROUP_ADD_ROBOT", ["group", "added"]],
  ["GROUP_DEL_ROBOT", ["group", "removed"]],
  ["GROUP_MSG_RECEIVE", ["group", "active_on"]],
  ["GROUP_MSG_REJECT", ["group", "active_off"]],
]);

/** RFC 3339 on messages, and seconds on other events. */
const timestamp = maybe(
  z
    .union([z.string().transform(Date.parse), z.number().transform((seconds) => Math.floor(seconds * SECOND))])
    .pipe(z.number().min(0).max(8e15)),
);
const name = maybe(line(64));

const messageFields = z.object({
  id: opaqueId,
  author: z.object({ user_openid: maybe(openid), member_openid: maybe(openid), username: name, member_nickname: name }),
  group_openid: maybe(openid),
  content: z.string().nullish(),
  timestamp,
  attachments: maybe(z.array(attachment)),
  mentions: maybe(
    z.array(z.object({ id: maybe(openid), member_openid: maybe(openid), is_you: maybe(z.boolean()) }).catch({})),
  ),
  message_type: maybe(z.number()),
  msg_elements: maybe(z.array(z.object({ content: maybe(z.string()) }))),
  message_scene: maybe(z.object({ ext: z.array(z.string()) })),
});
const changeFields = z.object({ openid: maybe(openid), group_openid: maybe(openid), timestamp });
const auditFields = z.object({ audit_id: opaqueId, message_id: maybe(opaqueId) });

/** Never throws, whatever `data` is. `now` stands in for a missing time. */
export function decodeEvent(type: string, data: unknown, appId: string, now: number): Event {
  switch (type) {
    case "C2C_MESSAGE_CREATE":
    case "GROUP_AT_MESSAGE_CREATE":
    case "GROUP_MESSAGE_CREATE":
      return decodeMessage(type, data, appId, now) ?? { kind: "bad" };
    case "MESSAGE_AUDIT_PASS":
    case "MESSAGE_AUDIT_REJECT":
      return decodeAudit(type === "MESSAGE_AUDIT_PASS", data) ?? { kind: "bad" };
    default:
      return decodeChange(type, data, appId, now);
  }
}

function decodeMessage(type: string, data: unknown, appId: string, now: number): MessageEvent | undefined {
  const fields = messageFields.safeParse(data).data;
  if (!fields) return undefined;
  const { id, author, mentions, timestamp: sentAt = now } = fields;
  const kind = type === "C2C_MESSAGE_CREATE" ? "private" : "group";
  const who = kind === "private" ? author.user_openid : author.member_openid;
  const chat = chatOf(kind, kind === "private" ? who : fields.group_openid, appId);
  if (!who || !chat) return undefined;

  const self = accountOf(appId);
  const mentioned = new Map<string, SpeakerId>();
  for (const { id, member_openid, is_you } of mentions ?? []) {
    for (const one of [id, member_openid]) {
      if (one) mentioned.set(one, is_you ? self : toSpeaker(appId, member_openid ?? one));
    }
  }
  const content = fields.content ?? "";
  const attached = fields.attachments ?? [];
  const segments: Segment[] = [...decodeContent(content, mentioned), ...attached.map(decodeAttachment)];
  const isAddressed = type === "GROUP_AT_MESSAGE_CREATE" || (mentions ?? []).some(({ is_you }) => is_you);
  // QQ cuts the bot's mention out of an at-message, which may leave nothing.
  if (isAddressed && !segments.some((it) => it.kind === "mention" && it.speaker === self))
    segments.unshift({ kind: "mention", speaker: self });
  if (segments.length === 0) segments.push({ kind: "media", media: "other" });
  const attachments = attached
    .map((it, at) => ({ segment: segments.length - attached.length + at, url: linkOf(it) }))
    .filter(({ url }) => url);

  const quoted = fields.message_type === QUOTING ? fields.msg_elements?.[0]?.content : undefined;
  const { lastsMs, maxBubbles } = WINDOWS[kind];
  const scene = (key: string): string | undefined =>
    opaqueId.safeParse(fields.message_scene?.ext.find((it) => it.startsWith(`${key}=`))?.slice(key.length + 1)).data;
  return {
    kind: "message",
    message: {
      chat,
      platformId: id,
      sentAt,
      segments,
      speaker: { id: toSpeaker(appId, who), name: author.member_nickname || author.username || who.slice(-6) },
      isAddressed,
      ...(attachments.length > 0 && { attachments }),
      ...(quoted && { quotedText: wordsOf(decodeContent(quoted, mentioned)).trim() }),
      // A time in the future means that our clock is behind, and the window is no longer for that.
      window: { handle: id, closesAt: Math.min(sentAt, now) + lastsMs - MARGIN_MS, maxBubbles },
    },
    index: scene("msg_idx"),
    quotedIndex: scene("ref_msg_idx"),
    mayBeAddressed: type === "GROUP_MESSAGE_CREATE" && !mentions && content.includes("<@"),
  };
}

function decodeAudit(passed: boolean, data: unknown): Event | undefined {
  const fields = auditFields.safeParse(data).data;
  if (!fields) return undefined;
  const outcome: SendOutcome = passed
    ? { kind: "sent", platformId: fields.message_id ?? null }
    : { kind: "refused", reason: REASONS.reviewRejected };
  return { kind: "audit", auditId: fields.audit_id, outcome };
}

function decodeChange(type: string, data: unknown, appId: string, now: number): Event {
  const [kind, change] = CHANGES.get(type) ?? [];
  if (!kind || !change) return { kind: "ignored" };
  const fields = changeFields.safeParse(data).data;
  const chat = chatOf(kind, kind === "private" ? fields?.openid : fields?.group_openid, appId);
  return chat ? { kind: "change", chat, change, at: fields?.timestamp ?? now } : { kind: "bad" };
}

function chatOf(kind: "private" | "group", openid: string | undefined, appId: string): Chat | undefined {
  if (!openid) return undefined;
  return kind === "private" ? privateChat(appId, openid) : { kind, peer: openid };
}
