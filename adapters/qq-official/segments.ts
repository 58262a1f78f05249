import { z } from "zod";
import type { MediaKind, Segment, SpeakerId } from "../../src/base/index.js";
import { parseJson } from "../../src/model/index.js";
import { line, maybe } from "./fields.js";

const MENTION = /^<@!?([\w-]+)>$/;
const FACE = /^<faceType=.*?(?:ext="([^"]*)")?>$/;
/** Captured, so that `split` keeps the tags. */
const TAG = /(<@!?[\w-]{1,128}>|<faceType=[^<>]{1,1024}>)/;

const face = z.object({ text: line(64) });

/** QQ may leave out the scheme. */
const link = maybe(
  z
    .string()
    .min(1)
    .max(2048)
    .transform((url) => (/^\w+:\/\//.test(url) ? url : `https://${url.replace(/^\/\//, "")}`)),
);

export const attachment = z
  .object({
    content_type: maybe(z.string()),
    filename: maybe(line(200)),
    asr_refer_text: maybe(line(2000)),
    url: link,
    voice_wav_url: link,
  })
  .catch({});
type Attached = z.infer<typeof attachment>;

/** A mention tag counts only if `mentioned` has its openid, since anyone can type one. */
export function decodeContent(content: string, mentioned: ReadonlyMap<string, SpeakerId>): Segment[] {
  const segments: Segment[] = [];
  for (const piece of content.trim().split(TAG).filter(Boolean)) {
    const tag = decodeTag(piece, mentioned);
    const last = segments.at(-1);
    if (!tag && last?.kind === "text") last.text += piece;
    else segments.push(tag ?? { kind: "text", text: piece });
  }
  return segments;
}

function decodeTag(piece: string, mentioned: ReadonlyMap<string, SpeakerId>): Segment | undefined {
  if (TAG.exec(piece)?.[0] !== piece) return undefined;
  const speaker = mentioned.get(MENTION.exec(piece)?.[1] ?? "");
  if (speaker) return { kind: "mention", speaker };
  const found = FACE.exec(piece);
  if (!found) return undefined;
  return media("face", face.safeParse(parseJson(Buffer.from(found[1] ?? "", "base64").toString())).data?.text);
}

export function decodeAttachment({ content_type = "", filename, asr_refer_text }: Attached): Segment {
  if (content_type.startsWith("image")) return media("image");
  if (content_type.startsWith("video")) return media("video");
  if (/^(voice|audio)/.test(content_type)) return media("voice", asr_refer_text);
  return filename ? media("file", filename) : media("other");
}

/** Where to fetch what QQ has not put into words itself. A voice message's `url` is SILK, which no model takes. */
export function linkOf({ content_type, url, voice_wav_url, asr_refer_text }: Attached): string | undefined {
  if (content_type?.startsWith("image")) return url;
  return asr_refer_text ? undefined : voice_wav_url;
}

function media(kind: MediaKind, label?: string): Segment {
  return { kind: "media", media: kind, ...(label && { label }) };
}
