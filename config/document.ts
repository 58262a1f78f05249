import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type LineCounter, type Scalar } from "yaml";
import { type Text, t } from "../src/base/index.js";
import { choicesAt, typesAt } from "./outline.js";
import type { Path, Problem } from "./problem.js";

export type Variables = (name: string) => string | undefined;

/** Replaces each `${NAME}`, once: what a variable holds is never read again. A doubled `$` keeps the text as it is. */
function substitute(text: string, variables: Variables, complain: (message: Text) => void): string {
  return text.replace(/\$(\$?)\{([^{}]*)\}/g, (whole, escaped: string, name: string) => {
    if (escaped) return whole.slice(1);
    if (!/^[A-Za-z_]\w*$/.test(name)) {
      complain(
        t(
          `\${…} 里不是变量名，请写成 \${NAME}；要表示这两个字符本身，请写 $\${`,
          `has a \${…} that is no variable's name; write \${NAME}, or $\${ for the characters themselves`,
        ),
      );
      return whole;
    }
    const value = variables(name);
    if (value === undefined) {
      complain(
        t(
          `${name} 没有设置，请在同一文件夹的 .env 里加一行 ${name}=…，或设置这个环境变量`,
          `${name} is not set; add the line ${name}=… to .env beside this file, or set it in the environment`,
        ),
      );
    }
    return value ?? whole;
  });
}

/** Text that `substitute` gives back as it is, without reading any variable. */
export function escapeVariables(text: string): string {
  return text.replace(/\$\{[^{}]*\}/g, (whole) => `$${whole}`);
}

/** Together these end an alias that holds itself, or that multiplies. */
const MAX_ALIASES = 100;
const MAX_DEPTH = 16;

export interface Reading {
  /** Ready for the schema. */
  value: unknown;
  problems: Problem[];
  /** The line of a key or, if it was not written, of the section that lacks it. */
  lineOf(path: Path): number | undefined;
}

/** Text may stand for a choice in any case, as in `DeepSeek`, or for a number or switch, also at full width. */
function fromText(text: string, path: Path): unknown {
  const types = typesAt(path);
  const plain = text.normalize("NFKC").replaceAll("。", ".").trim();
  const word = plain.toLowerCase();
  if (choicesAt(path).includes(word)) return word;
  // Text that may as well be a number is an id or an address, where a full-width character is never meant.
  if (types.includes("string")) return types.includes("integer") ? plain : text;
  if (types.includes("null") && word === "null") return null;
  if (types.includes("boolean") && /^(true|yes|on|false|no|off)$/.test(word)) return /^(true|yes|on)$/.test(word);
  if ((types.includes("number") || types.includes("integer")) && /^-?\d+(\.\d+)?$/.test(word)) return Number(word);
  return text;
}

/** YAML guesses a type from the spelling, and would make 7 of the token 007. Here the key's own type decides. */
function fromScalar({ value, source, type }: Scalar, path: Path, expand: (text: string) => string): unknown {
  if (value === "" && type === "PLAIN") return undefined; // it held only a full-width space
  if (typeof value === "string") return fromText(expand(value), path);
  const types = typesAt(path);
  if (types.length === 0) return value;
  // A blank is "not written". Only a null that is spelled out lifts a cap.
  if (value === null) return source && types.includes("null") ? null : undefined;
  return types.includes("string") ? source : value;
}

/** Turns parsed YAML into plain values, with variables filled in and blank keys left out. */
export function readDocument(document: Document, lines: LineCounter, variables: Variables): Reading {
  const problems: Problem[] = [];
  const offsets = new Map<string, number>();
  let aliases = 0;

  function lineOf(path: Path): number | undefined {
    const offset = offsets.get(JSON.stringify(path));
    if (offset !== undefined) return lines.linePos(offset).line;
    return path.length > 0 ? lineOf(path.slice(0, -1)) : undefined;
  }

  function complain(path: Path, message: Text): undefined {
    problems.push({ line: lineOf(path), path, message });
  }

  function readAt(label: unknown, node: unknown, path: Path): unknown {
    if (isNode(label) && label.range) offsets.set(JSON.stringify(path), label.range[0]);
    return read(node, path);
  }

  function read(node: unknown, path: Path): unknown {
    if (path.length > MAX_DEPTH)
      return complain(
        path.slice(0, 2),
        t("嵌套太深，请去掉多余的层级", "is nested too deeply; remove the extra levels"),
      );
    if (isScalar(node)) {
      return fromScalar(node, path, (text) => substitute(text, variables, (fix) => complain(path, fix)));
    }
    if (isAlias(node)) {
      if (++aliases > MAX_ALIASES)
        return complain(
          [],
          t(
            `用了超过 ${MAX_ALIASES} 个别名，请直接写出各个值`,
            `uses over ${MAX_ALIASES} aliases; write the values out`,
          ),
        );
      const target = node.resolve(document);
      return target
        ? read(target, path)
        : complain(
            path,
            t("以 * 开头，这是 YAML 的保留符号，请加上引号", "starts with *, which YAML reserves; put it in quotes"),
          );
    }
    if (isSeq(node)) {
      const items: unknown[] = [];
      for (const item of node.items) {
        const value = readAt(item, item, [...path, items.length]);
        if (value !== undefined) items.push(value);
      }
      return items;
    }
    // A key with no value at all. An unknown one is kept, for the schema to refuse.
    if (!isMap(node)) return typesAt(path).length > 0 ? undefined : null;
    const entries = node.items.map(({ key, value }) => [String(key), readAt(key, value, [...path, String(key)])]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  return { value: read(document.contents, []) ?? {}, problems, lineOf };
}
