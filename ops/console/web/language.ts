import { toChinese } from "../../faults/index.js";

const isChinese: boolean = (localStorage.getItem("language") ?? navigator.language).startsWith("zh");
export const LOCALE: string = isChinese ? "zh-CN" : "en-GB";

/** Both wordings stand where they are used, so that neither can be missing or go stale. */
export function t(chinese: string, english: string): string {
  return isChinese ? chinese : english;
}

/** For a problem, fix, reason or refusal, which the bridge words and stores in English. Never for what a person wrote. */
export function tFault(english: string | null): string {
  return isChinese ? toChinese(english ?? "") : (english ?? "");
}

export function switchLanguage(): void {
  localStorage.setItem("language", isChinese ? "en" : "zh");
  location.reload();
}
