import { CodedText, type Language, Text } from "../../src/base/index.js";

/** The page's own header. A browser or a library sends `Accept-Language` unasked, which would change a script's answers. */
export const LANGUAGE_HEADER = "console-language";

type Codes<Value> = {
  [Key in keyof Value & string as NonNullable<Value[Key]> extends CodedText ? `${Key}Code` : never]?: string;
};

/** A response as the page gets it: each text in one language, and beside a coded `problem` its `problemCode`. */
export type ForPage<Value> = Value extends Text
  ? string
  : Value extends readonly unknown[]
    ? { [Index in keyof Value]: ForPage<Value[Index]> }
    : Value extends object
      ? { [Key in keyof Value]: ForPage<Value[Key]> } & Codes<Value>
      : Value;

export function forPage(value: unknown, language: Language): unknown {
  if (value instanceof Text) return value[language];
  if (Array.isArray(value)) return value.map((item) => forPage(item, language));
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, forPage(item, language)]);
  const codes = Object.entries(value).flatMap(([key, item]) =>
    item instanceof CodedText ? [[`${key}Code`, item.code]] : [],
  );
  return Object.fromEntries([...entries, ...codes]);
}
