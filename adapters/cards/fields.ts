import { z } from "zod";

export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

function isBlank(value: unknown): boolean {
  return value == null || (typeof value === "string" && !value.trim());
}

/** The first of several spellings of a field that is filled in. */
export function firstOf(...values: unknown[]): unknown {
  return values.find((value) => !isBlank(value));
}

/** Whether a field asks for anything. Editors write every field, most of them empty or off. */
export function isSet(value: unknown): boolean {
  return typeof value === "object" ? Object.keys(value ?? {}).length > 0 : !isBlank(value) && Boolean(value);
}

/** Editors write null, "" or nothing for a field that is not filled in. */
export function or<T>(schema: z.ZodType<T>, fallback: T): z.ZodType<T> {
  return z.preprocess((value) => firstOf(value), schema.optional()).transform((value) => value ?? fallback);
}

export const text = or(z.union([z.string(), z.number()], { error: "expected text" }).transform(String), "");

export const flag = z.union([z.boolean(), z.literal([0, 1]).transform(Boolean), z.stringbool()], {
  error: "expected true or false",
});

export const number = z.union([z.number(), z.string().normalize("NFKC").transform(Number).pipe(z.number())], {
  error: "expected a number",
});
