const MAX_ADDRESS = 2048;

/** A scheme, or without one `www.` or a host with a path, as in `b23.tv/abc`. */
const START = /https?:\/\/|(?<![\w@./:%=-])(?:www\.|(?:[a-z\d-]{1,63}\.){1,5}[a-z]{2,24}\/)/gi;
/** Spaces, quotes, emoji and the punctuation of a Chinese keyboard. */
const END = /[\s<>"`]|(?!\p{ASCII})[^\p{L}\p{N}\p{M}]/u;
const BEFORE_WORDS = /\p{ASCII}(?=\P{ASCII})/gu;
const CLOSER = /[.,;:!?'*~)\]}]$/;
const MAX_CUTS = 4;
const MAX_IN_A_TEXT = 100;

/** The form in which an address is compared and fetched. Null if it is not one of the web's. */
export function normalAddress(written: string): string | null {
  const text = written.trim();
  const whole = /^[a-z][a-z\d+.-]*:\/\//i.test(text) ? text : `https://${text}`;
  if (text.length > MAX_ADDRESS || !URL.canParse(whole)) return null;
  const url = new URL(whole);
  url.hash = "";
  return /^https?:$/.test(url.protocol) ? url.href : null;
}

/**
 * The addresses in a person's words, in normal form. Chinese words or a full stop right behind one may be part of it
 * or not, so it counts in each of those few readings.
 */
export function addressesIn(text: string): string[] {
  return [...text.matchAll(START)].slice(0, MAX_IN_A_TEXT).flatMap(({ index }) => {
    const [run = ""] = text.slice(index, index + MAX_ADDRESS + 1).split(END, 1);
    const cuts = [...run.matchAll(BEFORE_WORDS)].slice(0, MAX_CUTS).map((last) => run.slice(0, last.index + 1));
    return [run, ...cuts].flatMap((it) => withoutClosers(it, MAX_CUTS)).flatMap((it) => normalAddress(it) ?? []);
  });
}

function withoutClosers(text: string, most: number): string[] {
  return [text, ...(most > 0 && CLOSER.test(text) ? withoutClosers(text.slice(0, -1), most - 1) : [])];
}
