import { stemmer } from "stemmer";

const UNSPACED = "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Hangul}";
/** A run of a script without spaces, or else a word. Nothing else gets through, so no text is ever query syntax. */
const PIECE = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}])+`, "gu");
const MAX_TEXT = 20_000;
const MAX_WORD = 40;

const STOP_WORDS = new Set(
  `a about all also am an and any are as at be been being but by can could d did do does doing for from had has have he her hers him
  his how i if in into is it its just ll m me my of on or our re s she so some t than that the their them then there these they this
  those to too us ve very was we were what when where which who whom why will with would you your`.split(/\s+/),
);
const STOP_CHARACTERS = new Set(
  "的了吗呢吧啊呀嘛哦嗯哈我你他她它们是在有和就都也还这那个么什怎不很到说要去会着过得把被给",
);

function piecesOf(text: string): Iterable<RegExpExecArray> {
  return text.slice(0, MAX_TEXT).normalize("NFKC").toLowerCase().matchAll(PIECE);
}

function stemOf(word: string): string | null {
  return STOP_WORDS.has(word) ? null : stemmer(word.slice(0, MAX_WORD));
}

/** Stems of words, and for Chinese each character with the next, so that every character begins a term. */
export function termsOf(text: string): string[] {
  const terms = new Set<string>();
  for (const [word, run] of piecesOf(text)) {
    let previous = "";
    for (const character of run ?? "") {
      if (previous) terms.add(previous + character);
      previous = character;
    }
    terms.add(previous || (stemOf(word) ?? ""));
  }
  terms.delete("");
  return [...terms];
}

export interface QueryTerm {
  term: string;
  isPrefix: boolean;
  weight: number;
}

/** A lone character finds 猫 in 橘猫, but says less than a pair that matches. */
const CHARACTER_WEIGHT = 0.4;

/** At most `limit` terms, spread evenly over the text if it has more. Pairs and words come before lone characters. */
export function queryTermsOf(text: string, limit: number): QueryTerm[] {
  const [strong, lone, weak] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const [word, run] of piecesOf(text)) {
    if (!run) strong.add(stemOf(word) ?? "");
    const characters = [...(run ?? "")];
    for (const [at, character] of characters.entries()) {
      const next = characters[at + 1];
      const isStop = STOP_CHARACTERS.has(character);
      if (next) (isStop && STOP_CHARACTERS.has(next) ? weak : strong).add(character + next);
      if (!isStop || run === character) (isStop ? weak : lone).add(character);
    }
  }
  strong.delete("");
  const exact = spread([...strong], limit).map((term) => ({ term, isPrefix: false, weight: 1 }));
  const characters = spread([...lone], limit - exact.length).map((term) => ({
    term,
    isPrefix: true,
    weight: CHARACTER_WEIGHT,
  }));
  if (exact.length + characters.length > 0) return [...exact, ...characters];
  return spread([...weak], limit).map((term) => ({ term, isPrefix: term.length === 1, weight: CHARACTER_WEIGHT }));
}

function spread(terms: string[], limit: number): string[] {
  return terms.length <= limit
    ? terms
    : Array.from({ length: limit }, (_, n) => terms[Math.floor((n * terms.length) / limit)] as string);
}
