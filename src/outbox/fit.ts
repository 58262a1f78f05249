import type { Words } from "../turn/decision.js";
import { splitText } from "./split.js";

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

/** Makes bubbles of words. There are more than `maxBubbles` only if no two neighbours can be joined. */
export function fitWords(words: readonly Words[], { maxTextLength, maxBubbles, barsLinks }: Frame): Words[] {
  const parts = words.flatMap((each) =>
    each.sticker !== undefined
      ? [each]
      : splitText(barsLinks ? each.text.replace(LINK, "") : each.text, maxTextLength).map((text, index) =>
          index === 0
            ? { ...each, text }
            : { text, quotes: null, mentions: [], voice: each.voice, emotion: each.emotion },
        ),
  );
  // Where room is short, stickers give way to words.
  while (parts.length > Math.max(maxBubbles, 1)) {
    const at = parts.findLastIndex(({ sticker }) => sticker !== undefined);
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
