import { hash } from "node:crypto";

export interface Names {
  char: string;
  user: string;
}

const NAME = /\{\{\s*(char|user)\s*\}\}|<(bot|char|user)>/gi;
const MACRO = /\{\{([^{}]*)\}\}/g;
const CONSTANTS = new Map([
  ["original", ""], // the rules are in the prompt whatever a card says
  ["newline", "\n"],
  ["trim", ""],
]);

/** A number below `count` that is the same at every import. */
function draw(seed: string, count: number): number {
  return hash("sha256", seed, "buffer").readUInt32BE() % count;
}

function evaluate(macro: string, seed: string): string | undefined {
  if (macro.startsWith("//")) return "";
  const [, word = "", separator, argument = ""] = /^(\w+)\s*(::|:)?(.*)$/s.exec(macro) ?? [];
  switch (word.toLowerCase()) {
    case "comment":
    case "hidden_key":
      return "";
    case "reverse":
      return [...argument].reverse().join("");
    case "random":
    case "pick": {
      const choices = argument.split(separator === "::" ? "::" : /(?<!\\),/);
      return choices[draw(seed, choices.length)]?.replaceAll("\\,", ",").trim();
    }
    case "roll": {
      const sides = /^(?:1?d)?([1-9]\d{0,8})$/i.exec(argument.trim())?.[1];
      return sides && String(draw(seed, Number(sides)) + 1);
    }
    default:
      return CONSTANTS.get(macro.toLowerCase());
  }
}

/**
 * Expands a card's text for good, so that the prompt's start is the same at every turn and no message is ever read
 * for macros. One that is not known stays as it is written, and is added to `unknown`.
 */
export function expand(text: string, names: Names, unknown: Set<string>): string {
  return text
    .replace(NAME, (_, braced, angled) => ((braced ?? angled).toLowerCase() === "user" ? names.user : names.char))
    .replace(MACRO, (whole, macro: string, at: number) => {
      const value = evaluate(macro.trim(), `${at} ${macro}`);
      if (value === undefined) unknown.add(whole);
      return value ?? whole;
    })
    .replace(/\r\n?/g, "\n")
    .trim();
}

/** EJS, which a SillyTavern extension runs. */
const CODE = /<%((?:(?!<%).)*?)%>/;
/** The blocks of RisuAI and SillyTavern, as in `{{#if …}}` and `{{/if}}`. A condition may hold macros of its own. */
const OPENING = /\{\{\s*(?:#(?:if|when|each|func)|if[\s:])/;
const CLOSING = /\{\{\s*(\/)(?:if\w*|when|each|func)?\s*\}\}/;
const TAG = new RegExp(`${CODE.source}|${OPENING.source}|${CLOSING.source}`, "gis");

/**
 * Removes template code, and the text that it would choose between. To keep that text would tell the model every
 * branch at once: that the character is both fond and cold.
 */
export function withoutTemplates(text: string): string {
  // `{{if a::b}}` has no end tag, so without one the openings are left for the note on unknown macros.
  const hasBlocks = CLOSING.test(text);
  let [kept, from, depth] = ["", 0, 0];
  for (const { 0: tag, 1: code, 2: closing, index } of text.matchAll(TAG)) {
    if (code === undefined && !hasBlocks) continue;
    if (depth === 0) kept += text.slice(from, index);
    const step = code === undefined ? (closing ? -1 : 1) : code.split("{").length - code.split("}").length;
    depth = Math.max(depth + step, 0);
    from = index + tag.length;
  }
  return depth === 0 ? kept + text.slice(from) : kept;
}
