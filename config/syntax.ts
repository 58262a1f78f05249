import { type Document, type ErrorCode, isScalar, type LineCounter, Scalar, visit } from "yaml";
import { isVerbatim } from "./keyboard.js";
import type { Problem } from "./problem.js";

const QUOTE_IT = "if the value holds any of : # { } [ ] ! @ * &, put it in quotes";
const USE_SPACES = "is indented with a tab; use spaces";
const ALIGN_IT = "line the key up with its neighbours, and write a colon and a space after it";
const WIDE_COLON = 'has a full-width colon (：) after the key; write ": ", a plain colon and a space';
const WIDE_COMMA = "has a full-width comma (，) between keys; write a plain comma";
const NO_SPACE = "has no plain space after the colon; add one";

/** The parser's own messages can quote the source, and with it a secret, so only its codes are used. */
const FIXES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: USE_SPACES,
  DUPLICATE_KEY: "repeats a key of the same section; keep one of the two",
  BAD_DQ_ESCAPE: "has a backslash inside double quotes; use single quotes",
  MULTIPLE_DOCS: "starts a second document; remove the --- line",
  MISSING_CHAR: "lacks a closing quote or bracket, a comma or a colon, here or just above; add it",
  BAD_INDENT: `is indented wrongly, or follows an unclosed bracket; ${ALIGN_IT}`,
  MULTILINE_IMPLICIT_KEY: `runs into the next line; ${ALIGN_IT}`,
  BLOCK_AS_IMPLICIT_KEY: `has a second colon, or the next line is indented too far; ${QUOTE_IT}`,
  RESOURCE_EXHAUSTION: "is nested too deeply; remove the extra brackets",
};

/** How much of a line is searched for a slip, as some of the patterns are slow on a long one. */
const SLIP_REACH = 300;

/** Slips that YAML reads as something else, so that its complaint, if any, points away from the cause. */
const SLIPS: readonly (readonly [line: RegExp, message: string])[] = [
  [/^[\s-]*[a-z]\w* *：/i, WIDE_COLON],
  [/^ *[\u3000\u00a0]\s*\S/, "is indented with a full-width or non-breaking space; use plain spaces"],
  [/^ *[a-z]\w*:[^ \t]/i, NO_SPACE],
  [/^ *(-[\u3000\u00a0]|[－—])/, "has a full-width dash or space before a list's entry; write a plain - and a space"],
  [/^\s*＃/, "begins a comment with a full-width ＃; write a plain #"],
  [/^[^#]*\{[^#]*，\s*\w+ *[:：]/, WIDE_COMMA],
  [/^[^#"'“‘]*(: +|- +)(｛|\{[^}]*｝|\[[^\]]*[】］])/, "has a full-width bracket; write plain { } or [ ]"],
  [/^[^#"]*(: +|- +)"[^"]*[“”][^"]*$/, "ends a plain quote with a curly one; write plain quotes at both ends"],
  [/^[^#]*\[[^#]*["'] *[，、] *["']/, "has a full-width comma (，) between entries; write a plain comma"],
  [/^ *\t\s*[^\s#]/, USE_SPACES],
  [/^```/, "is a Markdown fence, copied along with the text; remove the line"],
];

/** The parser takes a lone CR for text, so the first comment would swallow the whole file. */
export function withPlainLines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Inside { }, these slips are valid YAML: a key without a value, or a value that takes in the next key. */
function swallowedKeys(document: Document, lines: LineCounter): Problem[] {
  const problems: Problem[] = [];
  const check = (node: unknown, pattern: RegExp, message: string): void => {
    if (isScalar(node) && node.type === Scalar.PLAIN && node.range && pattern.test(String(node.value)))
      problems.push({ line: lines.linePos(node.range[0]).line, message });
  };
  visit(document, {
    Map(_key, { flow, items }) {
      for (const { key, value } of flow ? items : []) {
        if (value === null) check(key, /：/, WIDE_COLON);
        if (value === null) check(key, /:/, NO_SPACE);
        if (!isVerbatim(key)) check(value, /，\s*[a-z][a-zA-Z]* *[:：]/, WIDE_COMMA);
      }
    },
  });
  return problems;
}

export function syntaxProblems(text: string, document: Document, lines: LineCounter): Problem[] {
  const errors = [...document.errors, ...document.warnings];
  if (errors.length === 0) return swallowedKeys(document, lines);
  // Around a slip, the parser's errors are only its echoes.
  const slips = typingSlips(text, document, lines);
  if (slips.length > 0) return slips;
  // One mistake sets off several errors on its line, and the first names it best.
  const byLine = new Map(errors.toReversed().map(({ pos, code }) => [lines.linePos(pos[0]).line, code]));
  return [...byLine].map(([line, code]) => ({ line, message: FIXES[code] ?? `is not valid YAML; ${QUOTE_IT}` }));
}

/** Only for a file that has already failed: these patterns explain a problem, and do not prove one. */
export function typingSlips(text: string, document: Document, lines: LineCounter): Problem[] {
  const prose = new Set<number>();
  visit(document, {
    Scalar(_key, { type, range }) {
      if (type === "PLAIN" || !range) return;
      const last = lines.linePos(range[1] - 1).line;
      for (let line = lines.linePos(range[0]).line + 1; line <= last; line++) prose.add(line);
    },
  });
  return text.split("\n").flatMap((source, index) => {
    const start = source.slice(0, SLIP_REACH);
    const slip = prose.has(index + 1) ? undefined : SLIPS.find(([pattern]) => pattern.test(start));
    return slip ? [{ line: index + 1, message: slip[1] }] : [];
  });
}
