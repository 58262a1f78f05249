import { z } from "zod";
import { zhCN } from "zod/locales";
import { t } from "../../src/text.js";
import { UserError } from "../../src/user-error.js";

/** A request that does not fit its route's schema. */
export class BadInput extends UserError {}

/** zod words an issue as it finds it, so bad input is parsed once for each language. */
export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const { error = result.error } = schema.safeParse(input, { error: zhCN().localeError });
  throw new BadInput(t(z.prettifyError(error), z.prettifyError(result.error)));
}
