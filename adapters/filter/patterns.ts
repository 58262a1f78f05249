import { createRequire } from "node:module";
import { fold } from "./fold.js";

/** An escape, or a character that is neither ASCII nor the end of a range. */
const TOKENS = /\\.|(?<!-)\P{ASCII}(?!-)/gsu;

/** A pattern sees folded text, so its own characters are folded too: by number, since （ must not become a group. */
function foldToken(token: string): string {
  const [part, more] = token.startsWith("\\") ? [] : fold(token);
  return part && !more ? `\\x{${part.text.codePointAt(0)?.toString(16)}}` : token;
}

/** Gives a function that names the first pattern to match a text. RE2 takes time in proportion to the text. */
export function compilePatterns(patterns: readonly string[]): (text: string) => string | null {
  const { RE2JS, RE2Set }: typeof import("re2js") = createRequire(import.meta.url)("re2js");
  const set = new RE2Set(RE2Set.UNANCHORED, RE2JS.CASE_INSENSITIVE | RE2JS.MULTILINE);
  const sources = patterns.flatMap((pattern) => {
    const written = RE2JS.translateRegExp(pattern);
    return [...new Set([written, written.replace(TOKENS, foldToken)])].map((source) => ({ pattern, source }));
  });
  for (const { source } of sources) set.add(source);
  set.compile();
  return (text) => sources[set.match(text)[0] ?? -1]?.pattern ?? null;
}
