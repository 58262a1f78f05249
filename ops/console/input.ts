import { z } from "zod";
import { stock, textOf } from "../../config/problem.js";
import { type Language, t, UserError } from "../../src/base/index.js";

/** A request that does not fit its route's schema. */
export class BadInput extends UserError {}

export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, { error: stock });
  if (result.success) return result.data;
  const list = (language: Language): string =>
    z.prettifyError({ issues: result.error.issues.map((issue) => ({ ...issue, message: textOf(issue)[language] })) });
  throw new BadInput(t(list("zh"), list("en")));
}
