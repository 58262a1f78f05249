import { z } from "zod";
import { type MediaKind, type Segment, textOf } from "../../src/inbox/segment.js";
import { readJsonCard, readXmlCard } from "./cards.js";
import { parseCq } from "./cq.js";
import { displayName, lenient, messageId, qqNumber, toLine, toSpeaker } from "./fields.js";

const MAX_LABEL = 200;
const MAX_TYPE = 32;
/** More than QQ's longest message has characters. */
const MAX_SEGMENTS = 5000;
const FORWARD_PREVIEW = 5;

const scalar = lenient(z.union([z.string(), z.number().transform(String)]));

/** Only what a person could read. URLs and paths are never taken, so nothing downstream can open or keep one. */
const segmentData = z.object({
  text: scalar,
  qq: scalar,
  id: scalar,
  summary: scalar,
  emoji_id: scalar,
  sub_type: scalar,
  subType: scalar,
  file: scalar,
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

const forwardedRow = z.object({ sender: lenient(z.object({ nickname: lenient(displayName) })), message: wireMessage });

export interface Content {
  segments: Segment[];
  quotes?: string;
}

export function decodeContent(wire: readonly WireSegment[]): Content {
  const content: Content = { segments: [] };
  for (const part of wire) {
    const last = content.segments.at(-1);
    if (part.type === "reply") {
      content.quotes ??= messageId.safeParse(part.data.id).data;
    } else if (part.type !== "text") {
      content.segments.push(decodeSegment(part));
    } else if (last?.kind === "text") {
      last.text += part.data.text ?? "";
    } else if (part.data.text) {
      content.segments.push({ kind: "text", text: part.data.text });
    }
  }
  return content;
}

function decodeSegment({ type, data }: WireSegment): Segment {
  switch (type) {
    case "at":
      return decodeMention(data.qq);
    case "face":
      return media("face", data.raw?.faceText?.replace(/^\//, ""));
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
      return media("forward", previewForward(data.content));
    case "json":
      return media("share", readJsonCard(data.data ?? ""));
    case "xml":
      return media("share", readXmlCard(data.data ?? ""));
    case "share":
    case "music":
      return media("share", data.title);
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

function decodeMention(target: string | undefined): Segment {
  if (target === "all") return { kind: "mention_all" };
  const number = qqNumber.safeParse(target).data;
  return number ? { kind: "mention", speaker: toSpeaker(number) } : media("other", "mention");
}

/** The opening lines of a forwarded chat, when they came with it. They are a label, never new input. */
function previewForward(content: unknown): string {
  if (!Array.isArray(content)) return "";
  return content
    .slice(0, FORWARD_PREVIEW)
    .flatMap((row) => forwardedRow.safeParse(row).data ?? [])
    .map(({ sender, message }) => {
      const words = decodeContent(message.filter(({ type }) => type === "text")).segments;
      return labelled(sender?.nickname ?? "", textOf(words) || "…");
    })
    .join(" / ");
}

function labelled(name: string, value: string | undefined): string {
  return [name, value].filter(Boolean).join(": ");
}

function media(kind: MediaKind, text = ""): Segment {
  const label = toLine(text, MAX_LABEL);
  return label ? { kind: "media", media: kind, label } : { kind: "media", media: kind };
}
