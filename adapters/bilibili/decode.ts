import { z } from "zod";
import type { Segment } from "../../src/base/index.js";
import { cardLink, DAY } from "../../src/base/index.js";
import type { Attachment, Chat, Incoming } from "../../src/ports/index.js";
import { count, digits, parseExact, speakerOf, time } from "./fields.js";

const MAX_LABEL = 200;
export const MAX_COMMENT = 1000;
/** More than the longest salutation takes. */
const SALUTATION_ROOM = 50;
const SALUTATION = /^\s*回复 @[^\s:：]{1,40} ?[:：]\s*/;

/** Every other source is a machine, though it may write under a person's uid. */
const PEOPLE = [0, 1, 2, 3, 4, 7];
const NOTICES = [10, 11, 12, 13, 16, 18, 19, 301, 302, 303, 304, 305, 306];
const WITHDRAWN = [1, 2];
const PICTURES = [2, 6];

const optional = z.string().catch("");
const words = z.object({ content: z.string().min(1) });
const titled = z.object({
  title: optional,
  url: optional,
  jump_uri: optional,
  bvid: optional,
  source: count.catch(0),
  id: digits.catch(""),
});
/** Where a shared video, article, series, post or episode is, by its `source`. Such a card often has only an id. */
const SHARED: Record<number, string> = {
  5: "https://www.bilibili.com/video/av",
  6: "https://www.bilibili.com/read/cv",
  7: "https://www.bilibili.com/bangumi/play/ss",
  11: "https://t.bilibili.com/",
  16: "https://www.bilibili.com/bangumi/play/ep",
};
const picture = z.object({ url: z.string().min(1).max(2048) });

const privateRow = z.object({
  sender_uid: digits,
  msg_key: digits,
  msg_type: count,
  msg_status: count.default(0),
  msg_source: count.default(0),
  timestamp: time,
  content: z.string(),
});

export type PrivateEvent = { sender: string; sentAt: number; platformId: string } & (
  | { kind: "message"; segments: Segment[]; attachments?: Attachment[] }
  | { kind: "withdrawal" }
);

export function decodePrivate(raw: unknown): PrivateEvent | "ignored" | "bad" {
  const row = privateRow.safeParse(raw).data;
  if (!row) return "bad";
  if (!PEOPLE.includes(row.msg_source) || NOTICES.includes(row.msg_type)) return "ignored";
  const facts = { sender: row.sender_uid, sentAt: row.timestamp, platformId: row.msg_key };
  const content = parseExact(row.content);
  if (row.msg_type === 5) {
    const target = digits.safeParse(content).data;
    return target ? { ...facts, kind: "withdrawal", platformId: target } : "bad";
  }
  if (WITHDRAWN.includes(row.msg_status)) return { ...facts, kind: "withdrawal" };
  const segment = segmentOf(row.msg_type, content);
  if (!segment) return "bad";
  const url = PICTURES.includes(row.msg_type) ? picture.safeParse(content).data?.url : undefined;
  return { ...facts, kind: "message", segments: [segment], ...(url && { attachments: [{ segment: 0, url }] }) };
}

function segmentOf(type: number, content: unknown): Segment | undefined {
  if (type === 1) {
    const text = words.safeParse(content).data?.content;
    return text ? { kind: "text", text } : undefined;
  }
  const card = titled.safeParse(content).data;
  if (!card) return undefined;
  if (PICTURES.includes(type)) return { kind: "media", media: type === 2 ? "image" : "sticker" };
  if (![7, 9, 14].includes(type)) return undefined;
  const video = card.bvid && `https://www.bilibili.com/video/${card.bvid}`;
  const byId = card.id && SHARED[card.source]?.concat(card.id);
  return {
    kind: "media",
    media: "share",
    label: labelOf(card.title),
    ...cardLink(video, card.url, card.jump_uri, byId),
  };
}

const noComment = z.object({ item: z.object({ source_id: z.literal("0") }) });
const feedItem = z.object({
  user: z.object({ mid: digits, nickname: optional }),
  item: z.object({
    business_id: digits,
    subject_id: digits,
    source_id: digits,
    root_id: digits,
    target_id: digits.catch("0"),
    source_content: z.string(),
    title: optional,
    target_reply_content: optional,
    root_reply_content: optional,
  }),
  counts: count.catch(1),
  reply_time: time.optional(),
  at_time: time.optional(),
});

export interface Notice {
  message: Incoming;
  /** It stands for several comments, and shows only this one. */
  hidesOthers: boolean;
  writer: { mid: string; nickname: string };
}

export function decodeNotice(raw: unknown): Notice | "ignored" | "bad" {
  if (noComment.safeParse(raw).success) return "ignored";
  const notice = feedItem.safeParse(raw).data;
  const sentAt = notice?.reply_time ?? notice?.at_time;
  if (!notice || sentAt === undefined) return "bad";
  const { user, item } = notice;
  const isNested = item.root_id !== "0";
  const target = item.target_id === "0" ? item.root_id : item.target_id;
  const quoted = item.target_reply_content || (target === item.root_id ? item.root_reply_content : "");
  const text = isNested ? withoutSalutation(item.source_content) : item.source_content;
  const handle = isNested ? `${item.root_id}:${item.source_id}:${user.mid}` : `${item.source_id}:${item.source_id}`;
  return {
    hidesOthers: notice.counts > 1,
    writer: user,
    message: {
      chat: { kind: "comments", peer: `${item.business_id}-${item.subject_id}` },
      platformId: item.source_id,
      sentAt,
      speaker: { id: speakerOf(user.mid), name: user.nickname || user.mid },
      segments: [text ? { kind: "text", text } : { kind: "media", media: "other" }],
      isAddressed: true,
      chatTitle: labelOf(item.title),
      ...(isNested && { quotes: target, quotedText: withoutSalutation(quoted) || undefined }),
      limits: { needsWindow: true, maxTextLength: MAX_COMMENT - SALUTATION_ROOM },
      window: { handle, closesAt: sentAt + 2 * DAY, maxBubbles: 1 },
    },
  };
}

/** Where an answer goes: the inverse of a notice's chat and handle. */
export function placeOf(chat: Chat, handle = ""): Record<"type" | "oid" | "root" | "parent", string> | undefined {
  const [, type, oid, root, parent] = /^(\d+)-(\d+) (\d+):(\d+)(?::|$)/.exec(`${chat.peer} ${handle}`) ?? [];
  return type && oid && root && parent ? { type, oid, root, parent } : undefined;
}

/** The uid of whom an answer is for, if the comment that it answers is nested. */
export function addresseeOf(handle = ""): string | undefined {
  return handle.split(":")[2];
}

/** A thread is shown flat, so the sender's client begins an answer to a nested comment with its writer's name. */
export function withSalutation(text: string, name: string): string {
  const salutation = `回复 @${name} :`;
  return SALUTATION.test(salutation) ? salutation + withoutSalutation(text) : text;
}

export function withoutSalutation(text: string): string {
  return text.replace(SALUTATION, "");
}

function labelOf(title: string): string | undefined {
  return [...title].slice(0, MAX_LABEL).join("") || undefined;
}
