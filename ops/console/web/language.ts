import { type Language, Text } from "../../../src/base/text.js";

export const LANGUAGE: Language = (localStorage.getItem("language") ?? navigator.language).startsWith("zh")
  ? "zh"
  : "en";
export const LOCALE: string = t("zh-CN", "en-GB");

/** The bridge's `t`, already in the page's language, as is every text that the API gives. */
export function t(zh: string, en: string): string {
  return new Text(zh, en)[LANGUAGE];
}

/** Loads the page again, and so all that it has read. */
export function switchLanguage(): void {
  localStorage.setItem("language", LANGUAGE === "zh" ? "en" : "zh");
  location.reload();
}
