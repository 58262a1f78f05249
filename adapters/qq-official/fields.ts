import { z } from "zod";
import { prefixOf } from "../../src/base/index.js";

/** Much of this API is known only from field reports, so a field that is not essential may be absent or malformed. */
export const maybe = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> =>
  schema.optional().catch(undefined);

/** It becomes part of a path and of a conversation's id. */
export const openid = z.string().regex(/^[\w-]{1,128}$/);
export const opaqueId = z.string().min(1).max(512);

/** Text cut to one line of at most `max` characters. */
export function line(max: number): z.ZodType<string> {
  return z.string().transform((text) => prefixOf(text.replace(/[\p{Cc}\s]+/gu, " ").trim(), max));
}
