import type { z } from "zod";
import { en, zhCN } from "zod/locales";
import { Text, t, UserError, verbatim, worded } from "../src/base/index.js";
import { COMMA, joined } from "./wording.js";

/** The keys that lead from the top of a file to one of its values. */
export type Path = readonly PropertyKey[];

export interface Problem {
  line?: number;
  path?: Path;
  /** What is wrong and how to fix it. Never quotes the file, where any value may be a secret. */
  message: Text;
}

/** A slip can turn a secret into a key, as in `{ token:abc123 }`, so only what reads as a word is shown. */
function showKey(key: PropertyKey): string {
  if (typeof key === "number") return `[${key}]`;
  return /^[\p{L}_]{1,24}$/u.test(String(key)) ? `.${String(key)}` : ".…";
}

function showProblem({ line, path = [], message }: Problem): Text {
  const key = path.map(showKey).join("").replace(/^\./, "");
  const place = joined([line ? t(`第 ${line} 行`, `line ${line}`) : null, key], COMMA);
  return place.en ? t(`${place.zh}：${message.zh}`, `${place}: ${message}`) : message;
}

/** In the order of their lines, and each once. */
export function showProblems(problems: readonly Problem[]): Text[] {
  const shown = problems.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)).map(showProblem);
  return [...new Map(shown.map((text) => [text.en, text])).values()];
}

/** The operator's mistake, not a bug: print its message, without a stack. */
export class ConfigError extends UserError {
  override readonly name = "ConfigError";
  readonly problems: readonly Problem[];

  constructor(file: string, problems: readonly Problem[]) {
    const lines = showProblems(problems);
    const count = lines.length === 1 ? "a problem" : `${lines.length} problems`;
    super(joined([t(`${file} 有 ${lines.length} 处问题：`, `${file} has ${count}:`), ...lines], "\n  "));
    this.problems = problems;
  }
}

/** For a refinement, what `worded` is for a schema. */
export function addProblem(context: z.RefinementCtx, path: PropertyKey[], text: Text): void {
  context.addIssue({ code: "custom", path, message: text.en, text });
}

/** An error map with zod's own words. */
export function stock(issue: z.core.$ZodRawIssue): string {
  const say = (locale: typeof en): string => locale().localeError(issue) as string;
  return worded(t(say(zhCN), say(en)))(issue);
}

export function textOf(issue: z.core.$ZodIssue): Text {
  return "text" in issue && issue.text instanceof Text ? issue.text : verbatim(issue.message);
}
