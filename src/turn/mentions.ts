import type { SpeakerId } from "../inbox/segment.js";

/** An account as the prompt writes it, with or without its sign and its name in brackets. */
const ACCOUNT = /(?<![\w.@])(@?)([a-z][\w-]*:[\w-]{3,}(?::[\w-]+)?)(?:\("(?:[^"\\\n]|\\.){0,40}"\))?[ \u00a0]?/g;

export function mayNameAccount(text: string): boolean {
  return text.search(ACCOUNT) >= 0;
}

/**
 * Takes accounts out of the words. `@qq:20001` becomes a mention, which platforms put first, so inside a sentence it
 * also leaves the name. `present` holds the name of each speaker whom the turn was shown.
 */
export function takeMentions(
  said: string,
  present: ReadonlyMap<SpeakerId, string>,
): { text: string; mentions: SpeakerId[] } {
  const mentions: SpeakerId[] = [];
  const platformOf = (speaker: string): string => speaker.slice(0, speaker.indexOf(":"));
  const platforms = new Set([...present.keys()].map(platformOf));
  let start = 0;
  const text = said.replace(ACCOUNT, (whole: string, sign: string, speaker: string, at: number) => {
    const name = present.get(speaker);
    if (name === undefined && !(sign && platforms.has(platformOf(speaker)))) return whole;
    if (sign && name !== undefined) mentions.push(speaker);
    if (sign && at === start) start += whole.length;
    return at < start ? "" : (name ?? "");
  });
  return { text: (start > 0 ? text.replace(/^[，,：:]/, "") : text).trim(), mentions };
}
