import type { Words } from "../chat/decision.js";

export interface Frame {
  maxTextLength: number;
  maxBubbles: number;
  barsLinks: boolean;
}

/** A platform that takes less than this shows a message as one line. */
const SINGLE_LINE = 100;

/** With a scheme, or a bare name under a common ending. It stops at Chinese text, which follows without a space. */
const LINK =
  /\b(?:https?:\/\/|www\.|(?:[a-z\d-]{1,63}\.){1,8}(?:com|cn|net|org|io|tv|cc|me|co|top|xyz|app|dev|ai|info|edu|gov)\b)[!-~]*/gi;

function isWordless({ sticker, act }: Words): boolean {
  return sticker !== undefined || act !== undefined;
}

/** Makes bubbles of words. There are more than `maxBubbles` only if no two neighbours can be joined. */
export function fitWords(words: readonly Words[], { maxTextLength, maxBubbles, barsLinks }: Frame): Words[] {
  const parts = words.flatMap((each) =>
    isWordless(each)
      ? [each]
      : splitText(barsLinks ? each.text.replace(LINK, "") : each.text, maxTextLength).map((text, index) =>
          index === 0
            ? { ...each, text }
            : { text, quotes: null, mentions: [], voice: each.voice, emotion: each.emotion, copyOf: each.copyOf },
        ),
  );
  // Where room is short, stickers and acts give way to words.
  while (parts.length > Math.max(maxBubbles, 1)) {
    const at = parts.findLastIndex(isWordless);
    if (at < 0) break;
    parts.splice(at, 1);
  }
  // From the end, so that the opening words still stand alone.
  for (let at = parts.length - 2; at >= 0 && parts.length > maxBubbles; at--) {
    const [first, second] = parts.slice(at) as [Words, Words];
    const text = `${first.text}${maxTextLength < SINGLE_LINE ? " " : "\n"}${second.text}`;
    const mentions = [...new Set([...first.mentions, ...second.mentions])];
    const joined = {
      ...first,
      text,
      quotes: first.quotes ?? second.quotes,
      mentions,
      voice: first.voice && second.voice,
    };
    if (text.length <= maxTextLength) parts.splice(at, 2, joined);
  }
  return parts;
}

const BREAKS = [/\n/g, /[。！？…]+[”」』）]?|[.!?]\s/g, /[，、；：,;\s]/g];

/** Cuts text into parts of at most `limit` UTF-16 units: at a line, a sentence or a clause if one ends late enough. */
export function splitText(text: string, limit: number): string[] {
  const parts: string[] = [];
  let rest = text.trim();
  while (rest.length > limit) {
    const cut = cutPoint(rest, limit);
    parts.push(rest.slice(0, cut).trimEnd());
    rest = rest.slice(cut).trimStart();
  }
  return rest ? [...parts, rest] : parts;
}

function cutPoint(text: string, limit: number): number {
  const window = text.slice(0, limit);
  for (const pattern of BREAKS) {
    const last = [...window.matchAll(pattern)].at(-1);
    if (last && last.index >= limit / 2) return last.index + last[0].length;
  }
  // Never inside an emoji, unless one alone is longer than the limit.
  return new Intl.Segmenter().segment(text.slice(0, limit + 2)).containing(limit)?.index || limit;
}
