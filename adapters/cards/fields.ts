import { z } from "zod";
import { type Text, t } from "../../src/base/index.js";
import { MAX_LORE_ENTRIES } from "../../src/ports/index.js";

export type Fields = Record<string, unknown>;

const FAULTS = {
  text: t("应该是文字", "expected text"),
  flag: t("应该是 true 或 false", "expected true or false"),
  number: t("应该是数字", "expected a number"),
  tooManyEntries: t(`条目超过了 ${MAX_LORE_ENTRIES} 个`, `has over ${MAX_LORE_ENTRIES} entries`),
};

/** Zod's message can only be a string, so it carries the fault's key. */
export function failsAs(error: keyof typeof FAULTS): { error: string } {
  return { error };
}

export function wrongField({ issues: [issue] }: z.ZodError): Text {
  const [field, message = ""] = [issue?.path.join("."), issue?.message];
  const fault = new Map(Object.entries(FAULTS)).get(message) ?? t("类型不对", message);
  return t(`它的 ${field} 字段有误：${fault.zh}。`, `its field ${field} is wrong: ${fault}.`);
}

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

export const text = or(z.union([z.string(), z.number()], failsAs("text")).transform(String), "");

export const flag = z.union([z.boolean(), z.literal([0, 1]).transform(Boolean), z.stringbool()], failsAs("flag"));

export const number = z.union(
  [z.number(), z.string().normalize("NFKC").transform(Number).pipe(z.number())],
  failsAs("number"),
);
