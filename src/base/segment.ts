/** A platform account, as in `qq:20001`. Names are labels; this is identity. */
export type SpeakerId = string;

/** What someone did, as against what they said. */
const EVENTS = ["joined", "left", "poke", "reaction", "withdrawal"] as const;
export type EventKind = (typeof EVENTS)[number];

export type MediaKind =
  | EventKind
  | "image"
  | "sticker"
  | "face"
  | "voice"
  | "video"
  | "file"
  | "share"
  | "forward"
  /** Or a membership. Those that come close together are thanked in one turn. */
  | "gift"
  /** Marks words that someone paid to have read. Its label is the price. */
  | "paid"
  /** Words that are replied to, from a message that is not stored. */
  | "quote"
  | "other";

export type Segment =
  | { kind: "text"; text: string }
  /** `name` is what they were called there at the time, if that is known. */
  | { kind: "mention"; speaker: SpeakerId; name?: string }
  | { kind: "mention_all" }
  /** Anything that is not words. `label` is what a person would read on it: a file name, a title, a caption, a transcript. */
  | {
      kind: "media";
      media: MediaKind;
      label?: string;
      /** Where a share card leads. */
      url?: string;
    };

const MAX_CARD_URL = 1024;

/** The first of a card's addresses that is on the web, as a part of its segment. */
export function cardLink(...addresses: (string | undefined)[]): { url?: string } {
  const url = addresses.find((it) => it && it.length <= MAX_CARD_URL && /^https?:\/\/\S+$/i.test(it));
  return url ? { url } : {};
}

/** The words alone, in order. */
export function textOf(segments: readonly Segment[]): string {
  return segments.map((segment) => (segment.kind === "text" ? segment.text : "")).join("");
}

export function isMedia(segment: Segment | undefined, media: MediaKind): boolean {
  return segment?.kind === "media" && segment.media === media;
}

/** Whether a line of history tells of an event. A mention after it is whom that was done to. */
export function isEvent([first]: readonly Segment[]): boolean {
  return EVENTS.some((kind) => isMedia(first, kind));
}

export function isSticker(segment: Segment): boolean {
  return isMedia(segment, "sticker") || isMedia(segment, "face");
}

export function isGift([first]: readonly Segment[]): boolean {
  return isMedia(first, "gift");
}

/** What search goes by. A sticker's label, or an event, says nothing of the subject. */
export function subjectOf(segments: readonly Segment[]): string {
  return isEvent(segments) ? "" : wordsOf(segments.filter((segment) => !isSticker(segment))).trim();
}

/** The speaker's words with the labels of their media. */
export function wordsOf(segments: readonly Segment[]): string {
  return segments
    .filter((segment) => !isMedia(segment, "quote"))
    .map((segment) =>
      segment.kind === "text" ? segment.text : segment.kind === "media" && segment.label ? ` ${segment.label} ` : "",
    )
    .join("");
}
