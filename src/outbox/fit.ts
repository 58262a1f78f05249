import type { SpeakerId } from "../inbox/segment.js";
import { splitText } from "./split.js";

export interface Words {
  text: string;
  quotes: string | null;
  mentions: SpeakerId[];
}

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
    splitText(barsLinks ? each.text.replace(LINK, "") : each.text, maxTextLength).map((text, index) =>
      index === 0 ? { ...each, text } : { text, quotes: null, mentions: [] },
    ),
  );
  // From the end, so that the opening words still stand alone.
  for (let at = parts.length - 2; at >= 0 && parts.length > maxBubbles; at--) {
    const [first, second] = parts.slice(at) as [Words, Words];
    const text = `${first.text}${maxTextLength < SINGLE_LINE ? " " : "\n"}${second.text}`;
    const mentions = [...new Set([...first.mentions, ...second.mentions])];
    if (text.length <= maxTextLength) parts.splice(at, 2, { text, quotes: first.quotes ?? second.quotes, mentions });
  }
  return parts;
}
