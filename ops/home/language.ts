import { type Language, printable, printableJson, type Text, UserError, verbatim } from "../../src/base/index.js";
import { explainDiskError } from "../../src/store/index.js";

/** Intl reads LC_ALL, LC_MESSAGES and LANG, but on Windows only the regional format, so LC_ALL is read here too. */
const LANGUAGE: Language = /^zh/i.test(process.env.LC_ALL || new Intl.Collator().resolvedOptions().locale)
  ? "zh"
  : "en";

/** In the system's language, and safe whatever a chat has put in it. Only for the operator's screen: never for a log, a file or JSON. */
export function local(text: Text): string {
  return printable(text[LANGUAGE]);
}

export function print(...lines: Text[]): void {
  console.log(lines.map(local).join("\n"));
}

export function printError(...lines: Text[]): void {
  console.error(lines.map(local).join("\n"));
}

/** Each text in it is its English. */
export function printJson(value: unknown): void {
  console.log(printableJson(JSON.stringify(value, null, 2)));
}

export function textOfError(thrown: unknown): Text {
  const error = explainDiskError(thrown);
  return error instanceof UserError ? error.text : verbatim((error as Error).message);
}
