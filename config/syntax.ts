import { type Document, type ErrorCode, isMap, isScalar, isSeq, LineCounter, parseDocument, Scalar, visit } from "yaml";
import { type Text, t } from "../src/base/index.js";
import { isVerbatim, mendPunctuation } from "./keyboard.js";
import { type Outline, typesAt } from "./outline.js";
import { ConfigError, type Path, type Problem } from "./problem.js";

const QUOTE_IT = t(
  "如果值里含有 : # { } [ ] ! @ * & 中的任何一个，请给它加上引号",
  "if the value holds any of : # { } [ ] ! @ * &, put it in quotes",
);
const USE_SPACES = t("用了 Tab 缩进，请改用空格", "is indented with a tab; use spaces");
const ALIGN_IT = t(
  "请把这一项与同级的对齐，并在名字后面写英文冒号和空格",
  "line the key up with its neighbours, and write a colon and a space after it",
);
const WIDE_COLON = t(
  '名字后面是全角冒号（：），请改成英文冒号加空格 ": "',
  'has a full-width colon (：) after the key; write ": ", a plain colon and a space',
);
const WIDE_COMMA = t(
  "两项之间是全角逗号（，），请改成英文逗号",
  "has a full-width comma (，) between keys; write a plain comma",
);
const NO_SPACE = t("冒号后面缺少半角空格，请加上", "has no plain space after the colon; add one");

/** The parser's own messages can quote the source, and with it a secret, so only its codes are used. */
const FIXES: Partial<Record<ErrorCode, Text>> = {
  TAB_AS_INDENT: USE_SPACES,
  DUPLICATE_KEY: t("与同一小节里的另一项重名，请只留一个", "repeats a key of the same section; keep one of the two"),
  BAD_DQ_ESCAPE: t("双引号里有反斜杠，请改用单引号", "has a backslash inside double quotes; use single quotes"),
  MULTIPLE_DOCS: t("这里开始了第二个文档，请删掉 --- 这一行", "starts a second document; remove the --- line"),
  MISSING_CHAR: t(
    "这里或上面几行缺少结尾的引号、括号，或者逗号、冒号，请补上",
    "lacks a closing quote or bracket, a comma or a colon, here or just above; add it",
  ),
  BAD_INDENT: t(
    `缩进不对，或前面有括号没闭合；${ALIGN_IT.zh}`,
    `is indented wrongly, or follows an unclosed bracket; ${ALIGN_IT}`,
  ),
  MULTILINE_IMPLICIT_KEY: t(`和下一行连在了一起；${ALIGN_IT.zh}`, `runs into the next line; ${ALIGN_IT}`),
  BLOCK_AS_IMPLICIT_KEY: t(
    `多了一个冒号，或下一行缩进太多；${QUOTE_IT.zh}`,
    `has a second colon, or the next line is indented too far; ${QUOTE_IT}`,
  ),
  RESOURCE_EXHAUSTION: t("嵌套太深，请去掉多余的括号", "is nested too deeply; remove the extra brackets"),
};

/** How much of a line is searched for a slip, as some of the patterns are slow on a long one. */
const SLIP_REACH = 300;

/** Slips that YAML reads as something else, so that its complaint, if any, points away from the cause. */
const SLIPS: readonly (readonly [line: RegExp, message: Text])[] = [
  [/^[\s-]*[a-z]\w* *：/i, WIDE_COLON],
  [
    /^ *[\u3000\u00a0]\s*\S/,
    t(
      "用了全角空格或不换行空格缩进，请改用半角空格",
      "is indented with a full-width or non-breaking space; use plain spaces",
    ),
  ],
  [/^ *[a-z]\w*:[^ \t]/i, NO_SPACE],
  [
    /^ *(-[\u3000\u00a0]|[－—])/,
    t(
      "列表条目前是全角的横线或空格，请改成英文的 - 加空格",
      "has a full-width dash or space before a list's entry; write a plain - and a space",
    ),
  ],
  [/^\s*＃/, t("注释以全角的 ＃ 开头，请改成英文的 #", "begins a comment with a full-width ＃; write a plain #")],
  [/^[^#]*\{[^#]*，\s*\w+ *[:：]/, WIDE_COMMA],
  [
    /^[^#"'“‘]*(: +|- +)(｛|\{[^}]*｝|\[[^\]]*[】］])/,
    t("有全角括号，请改成英文的 { } 或 [ ]", "has a full-width bracket; write plain { } or [ ]"),
  ],
  [
    /^[^#"]*(: +|- +)"[^"]*[“”][^"]*$/,
    t(
      "英文引号用中文引号收尾了，两头都请用英文引号",
      "ends a plain quote with a curly one; write plain quotes at both ends",
    ),
  ],
  [
    /^[^#]*\[[^#]*["'] *[，、] *["']/,
    t("条目之间是全角逗号（，），请改成英文逗号", "has a full-width comma (，) between entries; write a plain comma"),
  ],
  [/^ *\t\s*[^\s#]/, USE_SPACES],
  [
    /^```/,
    t(
      "这是一起复制进来的 Markdown 代码块标记，请删掉这一行",
      "is a Markdown fence, copied along with the text; remove the line",
    ),
  ],
];

/** Inside { }, these slips are valid YAML: a key without a value, or a value that takes in the next key. */
function swallowedKeys(document: Document, lines: LineCounter, root?: Outline): Problem[] {
  const problems: Problem[] = [];
  const check = (node: unknown, isSlip: (text: string) => boolean, message: Text): void => {
    if (isScalar(node) && node.type === Scalar.PLAIN && node.range && isSlip(String(node.value)))
      problems.push({ line: lines.linePos(node.range[0]).line, message });
  };
  function walk(node: unknown, path: Path): void {
    if (isSeq(node)) for (const [index, item] of node.items.entries()) walk(item, [...path, index]);
    if (!isMap(node)) return;
    const holdsKey = (text: string): boolean =>
      [...text.matchAll(/，\s*([a-z][a-zA-Z]*) *[:：]/g)].some(
        ([, key = ""]) => typesAt([...path, key], root).length > 0,
      );
    for (const { key, value } of node.items.filter(({ key }) => !isVerbatim(key))) {
      if (node.flow && value === null) check(key, (text) => text.includes("："), WIDE_COLON);
      if (node.flow && value === null) check(key, (text) => text.includes(":"), NO_SPACE);
      if (node.flow) check(value, holdsKey, WIDE_COMMA);
      walk(value, [...path, String(key)]);
    }
  }
  walk(document.contents, []);
  return problems;
}

function syntaxProblems(text: string, document: Document, lines: LineCounter, root?: Outline): Problem[] {
  const errors = [...document.errors, ...document.warnings];
  if (errors.length === 0) return swallowedKeys(document, lines, root);
  // Around a slip, the parser's errors are only its echoes.
  const slips = typingSlips(text, document, lines);
  if (slips.length > 0) return slips;
  // One mistake sets off several errors on its line, and the first names it best.
  const byLine = new Map(errors.toReversed().map(({ pos, code }) => [lines.linePos(pos[0]).line, code]));
  return [...byLine].map(([line, code]) => ({
    line,
    message: FIXES[code] ?? t(`不是有效的 YAML；${QUOTE_IT.zh}`, `is not valid YAML; ${QUOTE_IT}`),
  }));
}

/** Only for a file that has already failed: these patterns explain a problem, and do not prove one. */
function typingSlips(text: string, document: Document, lines: LineCounter): Problem[] {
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

/** Parses YAML and mends its punctuation, or throws. `slips` may explain a fault that a schema finds later. */
export function parseYaml(
  file: string,
  written: string,
  root?: Outline,
): { document: Document; lines: LineCounter; slips(): Problem[] } {
  // The parser takes a lone CR for text, so the first comment would swallow the whole file.
  const text = written.replace(/\r\n?/g, "\n");
  const lines = new LineCounter();
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false });
  const problems = syntaxProblems(text, document, lines, root);
  if (problems.length > 0) throw new ConfigError(file, problems);
  mendPunctuation(document, root);
  return { document, lines, slips: () => typingSlips(text, document, lines) };
}
