import { inLanguage, type Language, type Text, t } from "../src/base/index.js";

/** For a template that has no words of its own: each text in it is taken in the language of the whole. */
export function both(layout: TemplateStringsArray, ...values: (Text | string | number)[]): Text {
  const fill = (language: Language): string => String.raw({ raw: layout }, ...inLanguage(values, language));
  return t(fill("zh"), fill("en"));
}

export const COMMA = t("，", ", ");

/** Blank parts are left out. */
export function joined(parts: readonly (Text | string | false | null | undefined)[], between: Text | string): Text {
  const given = parts.filter(Boolean);
  const join = (language: Language): string => inLanguage(given, language).join(inLanguage(between, language));
  return t(join("zh"), join("en"));
}
