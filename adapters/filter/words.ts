import { isLetter, type Part, spell } from "./fold.js";

/**
 * Words, found in a text from which all but the `kept` parts are left out. An automaton would find them in one pass, but
 * takes a node for each character. This takes two entries for each word, and one look-up for most places in a text.
 */
export class WordIndex {
  /** Each word as it was written, by its folded spelling. */
  readonly #words = new Map<string, string>();
  /** The length of the longest spelling that begins with these two UTF-16 units, or is this one. */
  readonly #longest = new Map<string, number>();

  constructor(private readonly isKept: (part: Part) => boolean) {}

  get size(): number {
    return this.#words.size;
  }

  /** False if nothing of the word is kept. */
  add(word: string, parts: readonly Part[]): boolean {
    const key = spell(parts.filter(this.isKept));
    if (!key) return false;
    if (!this.#words.has(key)) this.#words.set(key, word);
    const head = key.slice(0, 2);
    this.#longest.set(head, Math.max(key.length, this.#longest.get(head) ?? 0));
    return true;
  }

  find(parts: readonly Part[]): string | null {
    if (this.size === 0) return null;
    const text = spell(parts.filter(this.isKept));
    /** For each unit of `text`, the part that it came from. */
    const origins: number[] = [];
    parts.forEach((part, at) => {
      for (let units = this.isKept(part) ? part.text.length : 0; units > 0; units--) origins.push(at);
    });
    for (let start = 0; start < text.length; start++) {
      const longest = this.#longest.get(text.slice(start, start + 2)) ?? this.#longest.get(text.charAt(start)) ?? 0;
      const first = origins[start] ?? 0;
      if (longest === 0 || beginsInside(parts, first)) continue;
      for (let end = start + 1; end <= Math.min(start + longest, text.length); end++) {
        const last = origins[end - 1] ?? 0;
        const word = isSameRun(parts[last], parts[last + 1]) ? undefined : this.#words.get(text.slice(start, end));
        if (word !== undefined && !(end - start === 2 && isChance(parts, first, last))) return word;
      }
    }
    return null;
  }
}

function isSameRun(before: Part | undefined, after: Part | undefined): boolean {
  return !!before?.run && before.run === after?.run;
}

/** As "ass" does in "class", and "shit" in "it's hit". */
function beginsInside(parts: readonly Part[], first: number): boolean {
  return isSameRun(parts[first - (parts[first - 1]?.kind === "apostrophe" ? 2 : 1)], parts[first]);
}

const CONTEXT = 4;
let segmenter: Intl.Segmenter | undefined;

/** Whether two characters meet across a clause's end only as the ends of two other words, as in 红色，情况. */
function isChance(parts: readonly Part[], first: number, last: number): boolean {
  if (!parts.slice(first, last).some(({ kind }) => kind === "stop")) return false;
  segmenter ??= new Intl.Segmenter("zh", { granularity: "word" });
  const before = [...segmenter.segment(spell(parts.slice(Math.max(first + 1 - CONTEXT, 0), first + 1)))].at(-1);
  const [after] = segmenter.segment(spell(parts.slice(last, last + CONTEXT)));
  return [before, after].every((it) => it?.isWordLike && it.segment.length > 1);
}

export function isLetterOrSymbol(part: Part): boolean {
  return isLetter(part) || part.kind === "symbol";
}
