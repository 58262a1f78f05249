import { createRequire } from "node:module";

/** A letter or digit is what words are made of. A `stop` ends a clause, and a `gap` is any other space or punctuation. */
export type Kind = "letter" | "symbol" | "stop" | "gap" | "apostrophe";

/** What a character counts as. An invisible one has no parts, and a ligature has several. */
export interface Part {
  text: string;
  kind: Kind;
  /** Two of the same run, side by side, are inside one Latin word or one number. Chinese has none. */
  run: "alphabet" | "digits" | null;
}

const INVISIBLE = /[\p{M}\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}\p{Cf}]/gu;
const EMOJI = /\p{Extended_Pictographic}/u;

function kindOf(text: string): Kind {
  if (/[\n\r,.;:!?。、]/.test(text)) return "stop";
  if (/['’]/.test(text)) return "apostrophe";
  if (EMOJI.test(text) || /\p{S}/u.test(text)) return "symbol";
  // These two strokes are Chinese characters only in name: people type them as punctuation.
  return /[\p{L}\p{N}]/u.test(text) && !"丶丨".includes(text) ? "letter" : "gap";
}

function partOf(text: string): Part {
  const isAlphabet = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]/u.test(text);
  return { text, kind: kindOf(text), run: isAlphabet ? "alphabet" : /\d/.test(text) ? "digits" : null };
}

let converters: ((text: string) => string)[] | undefined;

/** One character at a time, so that a word folds alike whatever stands around it. Some take two steps, as 麼 does. */
function simplified(character: string): string {
  if (!converters) {
    const { Converter }: typeof import("opencc-js/t2cn") = createRequire(import.meta.url)("opencc-js/t2cn");
    converters = [Converter({ from: "tw", to: "cn" }), Converter({ from: "hk", to: "cn" })];
  }
  return [...converters, ...converters].reduce((text, convert) => convert(text), character);
}

function foldAfresh(character: string): Part[] {
  // ™ and ㊙ stay pictures, or they would be letters in the middle of a word.
  if (EMOJI.test(character)) return [partOf(character)];
  const plain = character.normalize("NFKD").toUpperCase().toLowerCase().replace(INVISIBLE, "").normalize("NFC");
  return [...plain].map((each) => partOf(/\p{sc=Han}/u.test(each) ? simplified(each) : each));
}

const MAX_KNOWN = 30_000;
const known = new Map<string, Part[]>();

/** A text without width, case, accents, traditional forms or invisible characters. */
export function fold(text: string): Part[] {
  const parts: Part[] = [];
  for (const character of text) {
    let folded = known.get(character);
    if (!folded) {
      if (known.size >= MAX_KNOWN) known.clear();
      folded = foldAfresh(character);
      known.set(character, folded);
    }
    for (const part of folded) parts.push(part);
  }
  return parts;
}

export function spell(parts: readonly Part[]): string {
  return parts.map(({ text }) => text).join("");
}

export function isLetter({ kind }: Part): boolean {
  return kind === "letter";
}
