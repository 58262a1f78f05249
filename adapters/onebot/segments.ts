import { z } from "zod";
import type { MediaKind, Segment } from "../../src/base/index.js";
import { cardLink, isSticker } from "../../src/base/index.js";
import type { Attachment } from "../../src/ports/index.js";
import { parseCq } from "./cq.js";
import { FACES } from "./faces.js";
import { displayName, lenient, messageId, parseJson, qqNumber, toLine, toSpeaker, words } from "./fields.js";

const MAX_LABEL = 200;
const MAX_TYPE = 32;
/** More than QQ's longest message has characters. */
const MAX_SEGMENTS = 5000;
const MAX_LINK = 2048;
/** `lines` is for each level of nesting, and `length` for the whole. */
const FORWARD = { lines: 30, depth: 2, lineLength: 200, length: 1500 };

const scalar = lenient(z.union([z.string(), z.number().transform(String)]));

/** What a person could read, and where to fetch the rest. A path is never taken, so nothing downstream can open one. */
const segmentData = z.object({
  text: scalar,
  qq: scalar,
  id: scalar,
  summary: scalar,
  emoji_id: scalar,
  emoji_package_id: scalar,
  key: scalar,
  sub_type: scalar,
  subType: scalar,
  file: scalar,
  url: lenient(z.url({ protocol: /^https?$/ }).max(MAX_LINK)),
  name: scalar,
  title: scalar,
  result: scalar,
  data: scalar,
  content: z.unknown().optional(),
  raw: lenient(z.object({ faceText: scalar })),
});

const wireSegment = z.object({ type: z.string(), data: segmentData.catch({}) }).catch({ type: "", data: {} });
type WireSegment = z.infer<typeof wireSegment>;

/** A `message` field in either format. */
export const wireMessage = z.preprocess(
  (message) => (typeof message === "string" ? parseCq(message) : message),
  z.custom<unknown[]>((list) => Array.isArray(list) && list.length <= MAX_SEGMENTS).pipe(z.array(wireSegment)),
);

/** Implementations list a forward's lines as messages or as nodes, and put their segments under either name. */
const forwardedRow = z.preprocess(
  (row) => Object(row).data ?? row,
  z.object({
    sender: lenient(z.object({ nickname: lenient(displayName) })),
    nickname: lenient(displayName),
    message: lenient(wireMessage),
    content: lenient(wireMessage),
  }),
);

export interface Content {
  segments: Segment[];
  quotes?: string;
  attachments?: Attachment[];
  /** If it is one sticker or face, the segment that would send that again. */
  sticker?: object;
}

export function decodeContent(wire: readonly WireSegment[], platformId: string): Content {
  const content: Content = { segments: [] };
  for (const part of wire) {
    const last = content.segments.at(-1);
    if (part.type === "reply") {
      content.quotes ??= messageId.safeParse(part.data.id).data;
    } else if (part.type !== "text") {
      const source = sourceOf(part, platformId);
      if (source) {
        content.attachments ??= [];
        content.attachments.push({ segment: content.segments.length, ...source });
      }
      content.segments.push(decodeSegment(part));
    } else if (last?.kind === "text") {
      last.text += part.data.text ?? "";
    } else if (part.data.text) {
      content.segments.push({ kind: "text", text: part.data.text });
    }
  }
  const [only] =
    content.segments.length === 1 && content.segments.every(isSticker)
      ? wire.filter(({ type }) => type !== "reply" && type !== "text")
      : [];
  const sticker = only && toResend(only);
  return sticker ? { ...content, sticker } : content;
}

function toResend({
  type,
  data: { id, emoji_id, emoji_package_id, key, summary = "", url },
}: WireSegment): object | undefined {
  if (type === "face") return id === undefined ? undefined : { type, data: { id } };
  if (emoji_id && emoji_package_id && key)
    return { type: "mface", data: { emoji_id, emoji_package_id: Number(emoji_package_id), key, summary } };
  return url ? { type: "image", data: { file: url, sub_type: 1, subType: 1 } } : undefined;
}

/** `unpack` reads the handles. */
function sourceOf(
  { type, data: { url, id, file = "" } }: WireSegment,
  platformId: string,
): Omit<Attachment, "segment"> | undefined {
  if ((type === "image" || type === "mface") && url) return { url };
  if (type === "forward" && id) return { handle: id.slice(0, MAX_LINK) };
  return type === "record" ? { handle: `${platformId} ${file.slice(0, MAX_LINK)}` } : undefined;
}

function decodeSegment({ type, data }: WireSegment): Segment {
  switch (type) {
    case "at":
      return decodeMention(data);
    case "face":
      return media("face", data.raw?.faceText?.replace(/^\//, "") || FACES.get(data.id ?? ""));
    case "mface":
      return media("sticker", data.summary);
    case "image":
      return media(data.emoji_id || (data.sub_type ?? data.subType) === "1" ? "sticker" : "image", data.summary);
    case "record":
      return media("voice");
    case "video":
      return media("video");
    case "file":
      return media("file", data.name || data.file);
    case "forward":
      return media("forward", expandForward(data.content));
    case "json":
      return readJsonCard(data.data ?? "");
    case "xml":
      return readXmlCard(data.data ?? "");
    case "share":
    case "music":
      return share([data.title], data.url);
    case "markdown":
      return media("other", typeof data.content === "string" ? data.content : type);
    case "poke":
    case "shake":
      return media("other", "poke");
    case "dice":
      return media("other", labelled("dice", data.result));
    case "rps":
      return media("other", labelled("rock-paper-scissors", data.result));
    default:
      return media("other", labelled(toLine(type, MAX_TYPE), data.title));
  }
}

function decodeMention({ qq, name: written = "" }: WireSegment["data"]): Segment {
  if (qq === "all") return { kind: "mention_all" };
  const number = qqNumber.safeParse(qq).data;
  if (!number) return media("other", "mention");
  // Lagrange gives the mention as it is displayed.
  const name = displayName.parse(written.replace(/^@/, ""));
  return { kind: "mention", speaker: toSpeaker(number), ...(name && { name }) };
}

/** The opening lines of a forwarded chat, as one line. They are a label, never new input, and their media is not fetched. */
export function expandForward(rows: unknown, depth = 1): string {
  if (!Array.isArray(rows) || depth > FORWARD.depth) return "";
  const lines = rows.slice(0, FORWARD.lines).flatMap((raw) => {
    const { sender, nickname, message, content } = forwardedRow.safeParse(raw).data ?? {};
    const words = (message ?? content)?.map((part) => forwardedWords(part, depth)).join("");
    return words ? labelled(sender?.nickname ?? nickname ?? "", words) : [];
  });
  const whole = [...lines, ...(rows.length > FORWARD.lines ? ["…"] : [])].join(" / ");
  return whole.length > FORWARD.length ? `${toLine(whole, FORWARD.length - 1)}…` : whole;
}

function forwardedWords(part: WireSegment, depth: number): string {
  if (part.type === "text") return toLine(part.data.text ?? "", FORWARD.lineLength);
  if (part.type === "forward") return `[${labelled("forward", expandForward(part.data.content, depth + 1))}]`;
  const segment = part.type === "reply" ? undefined : decodeSegment(part);
  return segment?.kind === "media" ? `[${labelled(segment.media, segment.label)}]` : "";
}

function labelled(name: string, value: string | undefined): string {
  return [name, value].filter(Boolean).join(": ");
}

function media(kind: MediaKind, text = ""): Segment {
  const label = toLine(text, MAX_LABEL);
  return label ? { kind: "media", media: kind, label } : { kind: "media", media: kind };
}

const jsonCard = z.object({
  prompt: words,
  meta: lenient(z.record(z.string(), z.unknown())),
});
const cardView = z.object({ title: words, desc: words, qqdocurl: scalar, jumpUrl: scalar, url: scalar });

/** What a share card shows, and where it leads: for a mini-program, as Bilibili's is, to `qqdocurl`. Its tokens are left behind. */
function readJsonCard(json: string): Segment {
  const card = jsonCard.safeParse(parseJson(json)).data;
  const view = cardView.safeParse(Object.values(card?.meta ?? {})[0]).data;
  return share([card?.prompt, view?.title, view?.desc], view?.qqdocurl, view?.jumpUrl, view?.url);
}

function readXmlCard(xml: string): Segment {
  const brief = /\bbrief="([^"]{1,500})"/.exec(xml)?.[1];
  const title = /<title\b[^<>]{0,200}>([^<]{1,500})</.exec(xml)?.[1];
  const url = /\surl="([^"]{1,2000})"/.exec(xml)?.[1];
  return share([brief, title], url?.replaceAll("&amp;", "&"));
}

function share(parts: (string | undefined)[], ...addresses: (string | undefined)[]): Segment {
  return { ...media("share", withoutRepeats(parts)), ...cardLink(...addresses) };
}

function withoutRepeats(parts: (string | undefined)[]): string {
  const kept: string[] = [];
  for (const part of parts) {
    if (part && !kept.some((earlier) => earlier.includes(part))) kept.push(part);
  }
  return kept.join(" · ");
}
