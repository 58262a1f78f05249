import type { SpeakerId } from "../inbox/segment.js";

/** An account as the prompt writes it, with or without its sign and its name in brackets. */
const ACCOUNT = /(@|(?<![\w.@]))([a-z][\w-]{0,31}:[\w-]{3,}(?::[\w-]+)?)(?:\("(?:[^"\\\n]|\\.){0,40}"\))?([ \u00a0]?)/g;

export function mayNameAccount(text: string): boolean {
  return text.search(ACCOUNT) >= 0;
}

/** A word may follow an account without a space, as in `@qq:20001hello`. */
function speakerIn(written: string, present: ReadonlyMap<SpeakerId, string>): SpeakerId {
  if (present.has(written)) return written;
  const known = [...present.keys()].find((id) => written.startsWith(id) && /\D/.test(written.charAt(id.length)));
  return known ?? /^[^:]+:\d+(?=[^:]*$)/.exec(written)?.[0] ?? written;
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
  const text = said.replace(ACCOUNT, (whole: string, sign: string, written: string, space: string, at: number) => {
    const speaker = sign ? speakerIn(written, present) : written;
    const name = present.get(speaker);
    if (name === undefined && !(sign && platforms.has(platformOf(speaker)))) return whole;
    if (sign && name !== undefined) mentions.push(speaker);
    if (sign && at === start) start += whole.length;
    const word = written.slice(speaker.length);
    const rest = word && word + space;
    if (at < start) return rest;
    // Chinese needs no space round a name, and English does.
    const before = /\w/.test(said.charAt(at - 1)) ? " " : "";
    const after = word ? " " : /\p{Script=Han}/u.test(said.charAt(at + whole.length)) ? "" : space;
    return (name ? before + name + after : before && after) + rest;
  });
  return { text: (start > 0 ? text.replace(/^[，,：:]/, "") : text).trim(), mentions };
}
