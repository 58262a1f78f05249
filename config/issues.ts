import type { z } from "zod";
import { en, zhCN } from "zod/locales";
import { Text, t, verbatim } from "../src/text.js";

// A zod message is one string, so an issue keeps its English there, and carries both languages beside it.

/** A schema's `error`. */
export function worded(text: Text): (issue: z.core.$ZodRawIssue) => string {
  return (issue) => Object.assign(issue, { text }).text.en;
}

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
