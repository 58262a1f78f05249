import { jsonrepair } from "jsonrepair";
import { parse } from "lossless-json";

const MAX_DEPTH = 32;
const MAX_VALUES = 50;
/** In characters, and several times the longest answer that is asked for. Repair is slower than linear. */
const MAX_REPAIRED = 40_000;

const KEY = String.raw`[A-Za-z_]\w{0,40}\s*[:：]`;
const COMMENT = String.raw`\/\/|\/\*|#\s`;
/** Where an object or a list begins, as against a bracket in prose. */
const OPENING = new RegExp(String.raw`[{｛](?=\s*(?:["'“”‘}]|${KEY}|${COMMENT}|$))|\[(?=\s*["'“{])`, "g");
const AFTER_KEY = /\s*[:：]/y;
const NEXT_ITEM = String.raw`["'“”‘{[\]}]|${KEY}|${COMMENT}|(?:-?[\d.eE+-]+|true|false|null)\s*[,\]}]|$`;
const AFTER_VALUE = new RegExp(
  String.raw`\s*(?:[\]}｝］]|[,，、]\s*(?:${NEXT_ITEM})|${COMMENT}|\x60{3}|$)|\s+(?:["“]\S|${KEY})`,
  "y",
);
const ENDS_KEY = /.\s*:/y;
const OPENS_VALUE = /(?<=[:：][\s[]{0,40})./y;
const SKIPPED = /\s+|(?:\/\/|#\s).*|\/\*[\s\S]*?(?:\*\/|$)/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;

const CLOSERS: Record<string, string> = { '"': '"”', "“": '”“"', "”": '”"', "'": "'", "‘": "’" };
const NARROW: Record<string, string> = { "：": ":", "，": ",", "、": ",", "｛": "{", "｝": "}", "［": "[", "］": "]" };

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

function isWithin(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((inner) => isWithin(inner, depth - 1));
}

/** Undefined if it is not JSON, is nested too deeply, or gives one key two values. */
export function parseStrictly(text: string): unknown {
  try {
    const value = parse(text, null, Number);
    return isWithin(value, MAX_DEPTH) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The objects and lists in a text, with their syntax mended. Null if one was cut off or is past mending, since what
 * stands beside it may be only a draft. The library mends the structure. It is given the strings ready-made, because it
 * would close a cut-off one, drop a stray backslash and split a sentence at its quotes.
 */
export function valuesIn(written: string): unknown[] | null {
  // A prompt template doubles every brace, the inner ones too.
  const text =
    /:\s*\{\{/.test(written) && /^[ \t\ufeff]*\{\{/m.test(written) ? written.replace(/([{}])\1/g, "$1") : written;
  const values: unknown[] = [];
  for (let at = 0; matchAt(OPENING, text, at); ) {
    const found = readValue(text, OPENING.lastIndex - 1);
    const value = found ? (parseStrictly(found.json) ?? repaired(found.json)) : undefined;
    if (!found || value === undefined || values.push(value) > MAX_VALUES) return null;
    at = found.end;
  }
  return values;
}

function repaired(json: string): unknown {
  try {
    return json.length > MAX_REPAIRED ? undefined : parseStrictly(jsonrepair(json));
  } catch {
    return undefined;
  }
}

interface Found {
  json: string;
  end: number;
}

/** Null unless every string and list closes. Braces may be missing at the end, after a whole value. */
function readValue(text: string, start: number): Found | null {
  const open: string[] = [];
  let [json, last, at] = ["", "", start];
  while (at < text.length && !text.startsWith("```", at)) {
    const skipped = matchAt(SKIPPED, text, at);
    const char = NARROW[text.charAt(at)] ?? text.charAt(at);
    if (skipped) {
      json += " ";
      at += skipped.length;
    } else if (char in CLOSERS) {
      const isKey = open.at(-1) === "{" && last !== ":";
      const string = readString(text, at, isKey);
      if (!string) return null;
      json += string.json;
      [last, at] = [isKey ? "key" : "value", string.end];
    } else {
      if ("{[".includes(char)) open.push(char);
      if (char === "}" && open.pop() !== "{") return null;
      if (char === "]") open.length = Math.max(open.lastIndexOf("["), 0);
      json += char;
      [last, at] = ["]}".includes(char) ? "value" : char, at + 1];
      if (open.length === 0) return { json, end: at };
    }
  }
  return last === "value" && !open.includes("[") ? { json, end: at } : null;
}

/**
 * A quote ends the string only where JSON goes on after it. Any other is part of the words, unless it ends a key or
 * opens the value that the last quote closes. Then the string has run into the next field, which may be private.
 */
function readString(text: string, start: number, isKey: boolean): Found | null {
  const opener = text.charAt(start);
  const closers = CLOSERS[opener] ?? "";
  let [words, isInQuotes, isInValue] = ["", false, false];
  for (let at = start + 1; at < text.length; at++) {
    const char = text.charAt(at);
    const escaped = char === "\\" ? matchAt(ESCAPE, text, at) : undefined;
    if (escaped) {
      words += JSON.parse(`"${escaped}"`);
      at += escaped.length - 1;
    } else if (char !== "\\" || text[at + 1] !== "'") {
      const next = closers.includes(char) ? matchAt(isKey ? AFTER_KEY : AFTER_VALUE, text, at + 1) : undefined;
      const closesInner = isInQuotes && (char === "”" || /^\s*(?:[，、]|$)/.test(next ?? ""));
      if (next !== undefined && !closesInner) return isInValue ? null : { json: JSON.stringify(words), end: at + 1 };
      if (char === opener && matchAt(ENDS_KEY, text, at)) return null;
      if (char === opener || closers.includes(char)) isInValue = char === opener && !!matchAt(OPENS_VALUE, text, at);
      if ('"“”'.includes(char)) isInQuotes = char === '"' ? !isInQuotes : char === "“";
      words += char;
    }
  }
  return null;
}
