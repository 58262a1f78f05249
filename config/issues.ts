import type { z } from "zod";
import { en, zhCN } from "zod/locales";
import { Text, t, verbatim, worded } from "../src/base/index.js";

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
