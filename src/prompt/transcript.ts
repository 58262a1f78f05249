import { MINUTE } from "../base/clock.js";
import { dateOf, localTime, timeOf } from "../base/local-time.js";
import { BYTES_PER_TOKEN, estimateTokens, prefixWithin, quote, quoteShort } from "../base/quoting.js";
import type { MediaKind, Segment, SpeakerId } from "../base/segment.js";
import type { Message } from "../chat/messages.js";
import { cleanName } from "../chat/names.js";
import type { Wording } from "./wording.js";

/** A message, as a prompt needs it. */
export interface Said extends Pick<Message, "id" | "at" | "speaker" | "name" | "own" | "withheld" | "readTo"> {
  segments: Segment[];
  /** Null if it quotes a message that we lack or that was withdrawn. */
  quoted?: Said | null;
}

export interface Reader {
  wording: Wording;
  timezone: string;
  /** The persona's account in this conversation. */
  self: SpeakerId | null;
  showsLinks?: boolean;
}

export interface Line {
  said: Said;
  /** In full, with its time and its speaker's name. */
  text: string;
  /** What follows the speaker. */
  body: string;
  tokens: number;
  /** Where the unshown rest of the message begins, or null if the line shows it to its end. */
  rest: number | null;
}

export const NAME_LENGTH = 32;
const LABEL_LENGTH = 80;
const CAPTION_LENGTH = 200;
/** Labels that are the message's content, not only its name. */
const LONG_LABELS: Partial<Record<MediaKind, number>> = {
  quote: CAPTION_LENGTH,
  image: CAPTION_LENGTH,
  share: CAPTION_LENGTH,
  voice: 1000,
  forward: 1500,
};
/** The most that a UTF-16 unit of ordinary text takes. */
const BYTES_PER_UNIT = 3;
const EXCERPT_BYTES = 120;
/** An address that is cut short cannot be opened. */
const LINKED_EXCERPT_BYTES = 1200;
/** An old wall of text must not push the rest of the history out. */
const HISTORY_LINE_TOKENS = 400;

export function historyLine(said: Said, reader: Reader): Line {
  return lineOf(said, reader, { mark: "", from: 0, tokens: HISTORY_LINE_TOKENS, cut: reader.wording.clipped });
}

/** As much of a pending message as fits `tokens`, from where earlier turns stopped. Always some of it. */
export function pendingLine(said: Said, reader: Reader, tokens: number): Line {
  return lineOf(said, reader, { mark: "→ ", from: said.readTo, tokens, cut: reader.wording.toBeContinued });
}

function lineOf(
  said: Said,
  reader: Reader,
  { mark, from, tokens, cut }: { mark: string; from: number; tokens: number; cut: string },
): Line {
  const { wording, timezone } = reader;
  const local = localTime(said.at, timezone);
  const head = `${mark}m${said.id} ${dateOf(local).slice(5)} ${timeOf(local)} ${speakerOf(said, wording)}:`;
  let text = head;
  let rest: number | null = null;
  if (said.withheld) {
    text += ` ${wording.withheld}`;
  } else {
    if (said.quoted !== undefined) text += ` ${wording.quoting(excerptOf(said.quoted, reader))}`;
    // What is asked about a long text often stands at its start.
    if (from > 0) text += ` ${wording.quoting(excerptOf(said, reader))} ${wording.continued}`;
    const body = bodyOf(said.segments, reader, from, tokens * BYTES_PER_TOKEN - Buffer.byteLength(`${text} ${cut}\n`));
    rest = body.rest;
    text += rest === null ? body.text : `${body.text} ${cut}`;
  }
  return { said, text, body: text.slice(head.length), rest, tokens: estimateTokens(`${text}\n`) };
}

const STAMP_MS = 5 * MINUTE;

/**
 * Lines as a turn reads them, one text for each. As in a chat app, the time is given only once it has moved on. A name is
 * given when it is first seen since then, and on each new line. No text depends on a later line, so a provider's cache keeps hitting.
 */
export function shortForms(lines: readonly Line[], isNew: (line: Line) => boolean, reader: Reader): string[] {
  const { wording, timezone } = reader;
  const introduced = new Map<SpeakerId, string>();
  let stamped = { at: Number.NEGATIVE_INFINITY, date: "" };
  return lines.map((line) => {
    const { id, at, speaker, own } = line.said;
    let stamp = "";
    if (at - stamped.at >= STAMP_MS) {
      const local = localTime(at, timezone);
      const date = dateOf(local);
      stamp = `${date === stamped.date ? "" : `${date.slice(5)} `}${timeOf(local)}\n`;
      stamped = { at, date };
      // Long numbers are hard to tell apart, so among several people the names come round again.
      if (introduced.size > 2) introduced.clear();
    }
    const full = speakerOf(line.said, wording);
    const isKnown = !own && !isNew(line) && introduced.get(speaker) === full;
    introduced.set(speaker, full);
    return `${stamp}${isNew(line) ? "→ " : ""}m${id} ${isKnown ? speaker : full}:${line.body}`;
  });
}

/** A nickname may itself be what a provider objects to. */
function speakerOf({ own, withheld, speaker, name }: Said, wording: Wording): string {
  if (own) return wording.you;
  return withheld || !name ? speaker : `${speaker} ${quoteName(name)}`;
}

/** History that was imported or stored long ago may hold names as they came. */
function quoteName(name: string): string {
  return quoteShort(cleanName(name), NAME_LENGTH);
}

/** The brackets keep the name apart from any quoted words that follow it. */
export function withName(speaker: SpeakerId, name: string | undefined): string {
  return name ? `${speaker}(${quoteName(name)})` : speaker;
}

function excerptOf(quoted: Said | null, reader: Reader): string {
  if (!quoted || quoted.withheld) return reader.wording.unavailable;
  const hasLink = reader.showsLinks && /https?:\/\//i.test(JSON.stringify(quoted.segments));
  const { text, rest } = bodyOf(quoted.segments, reader, 0, hasLink ? LINKED_EXCERPT_BYTES : EXCERPT_BYTES);
  return `m${quoted.id} ${quoted.own ? reader.wording.you : quoted.speaker}:${text}${rest === null ? "" : "…"}`;
}

/** A position in a message counts a text by its length, and any other segment as one. */
function bodyOf(
  segments: readonly Segment[],
  reader: Reader,
  from: number,
  bytes: number,
): Pick<Line, "text" | "rest"> {
  let [text, end, room] = ["", 0, bytes];
  for (const segment of segments) {
    const start = end;
    end += segment.kind === "text" ? segment.text.length : 1;
    const at = Math.max(start, from);
    if (at >= end) continue;
    const unread = segment.kind === "text" ? segment.text.slice(at - start) : "";
    // A label is not paged, so a long one is cut to the line's size.
    const labelLength = Math.max(CAPTION_LENGTH, Math.floor((bytes - LABEL_LENGTH) / BYTES_PER_UNIT));
    const piece = ` ${segment.kind === "text" ? quote(unread) : labelOf(segment, reader, labelLength)}`;
    const size = Buffer.byteLength(piece);
    if (size > room && (unread || text)) {
      const part = prefixWithin(unread, text ? room - 1 : Math.max(room - 1, 16));
      const rest = at + part.length;
      if (rest < end) return { text: part ? `${text} ${quote(part)}` : text, rest };
    }
    text += piece;
    room -= size;
  }
  return { text, rest: null };
}

/** These stand outside the quotes, so that typing "@you" or "[picture]" is not the same thing. */
function labelOf(
  segment: Exclude<Segment, { kind: "text" }>,
  { wording, self, showsLinks }: Reader,
  maxLength: number,
): string {
  switch (segment.kind) {
    case "mention":
      return `@${segment.speaker === self ? wording.you : withName(segment.speaker, segment.name)}`;
    case "mention_all":
      return `@${wording.everyone}`;
    case "media": {
      const length = Math.min(LONG_LABELS[segment.media] ?? LABEL_LENGTH, maxLength);
      const link = showsLinks && segment.url ? ` ${quote(segment.url)}` : "";
      return `[${wording.media[segment.media]}${segment.label ? ` ${quoteShort(segment.label, length)}` : ""}${link}]`;
    }
  }
}

export function inOrder(a: Line, b: Line): number {
  return a.said.at - b.said.at || a.said.id - b.said.id;
}

export function tokensOf(lines: readonly Line[]): number {
  return lines.reduce((sum, { tokens }) => sum + tokens, 0);
}
