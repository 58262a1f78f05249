import type { WordFilter } from "../../src/ports/index.js";
import { fold, isLetter, spell } from "./fold.js";
import { compilePatterns } from "./patterns.js";
import { isLetterOrSymbol, WordIndex } from "./words.js";

export interface FilterSource {
  words: readonly string[];
  /** The config has checked that RE2 takes them. */
  patterns: readonly string[];
  incoming: boolean;
}

export interface CompiledFilter extends WordFilter {
  /** How many words differ once they are folded. */
  wordCount: number;
  /** Words of which nothing is left to look for, such as a line of dashes. */
  skipped: string[];
}

/** QQ's faces and Bilibili's emotes are written as in [doge], and shown as pictures. */
const EMOTE = /\[[^[\]\s]{1,20}\]/g;

/** Undefined if there is nothing to catch. docs/control.md says what matches. */
export function compileFilter({ words, patterns, incoming }: FilterSource): CompiledFilter | undefined {
  if (words.length + patterns.length === 0) return undefined;
  const plain = new WordIndex(isLetter);
  // Without its symbol, 18+ would catch every 18.
  const symbolic = new WordIndex(isLetterOrSymbol);
  const skipped = words.filter((word) => {
    const parts = fold(word);
    return !(parts.some(({ kind }) => kind === "symbol") ? symbolic : plain).add(word, parts);
  });
  const findPattern = patterns.length > 0 ? compilePatterns(patterns) : undefined;

  function findIn(text: string): string | null {
    const parts = fold(text);
    const word = plain.find(parts) ?? symbolic.find(parts);
    if (word !== null || !findPattern) return word;
    for (const form of new Set([text, spell(parts), spell(parts.filter(isLetter))])) {
      const pattern = findPattern(form);
      if (pattern !== null) return pattern;
    }
    return null;
  }

  return {
    withholdsIncoming: incoming,
    wordCount: plain.size + symbolic.size,
    skipped,
    find(texts) {
      const text = texts.join("\n");
      const bare = text.replace(EMOTE, " ");
      return findIn(text) ?? (bare === text ? null : findIn(bare));
    },
  };
}
