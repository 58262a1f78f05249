import type { Use } from "../../../../../src/reports/index.js";
import { LOCALE, t } from "../../language.js";

export const UNKNOWN: string = t("未知", "unknown");

export const exact: (value: number) => string = new Intl.NumberFormat(LOCALE, { maximumFractionDigits: 0 }).format;
export const compact: (value: number) => string = new Intl.NumberFormat(t("zh-CN", "en"), {
  notation: "compact",
  maximumSignificantDigits: 3,
}).format;
/** Without a currency, as prices are written. One call can cost a ten-thousandth. */
export const money: (value: number) => string = new Intl.NumberFormat(LOCALE, {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 2,
  roundingPriority: "morePrecision",
}).format;

export function seconds(value: number): string {
  return compact(value) + t(" 秒", " s");
}

export function total(uses: Use[], field: Exclude<keyof Use, "purpose" | "model" | "answers">): number {
  return uses.reduce((sum, use) => sum + use[field], 0);
}

/** What is unknown is said to be, and never counted as zero. */
export function amountOf(uses: Use[], unit: "tokens" | "cost"): string {
  const known = total(uses, unit);
  const text = unit === "cost" ? money(known) : exact(known);
  if (total(uses, unit === "cost" ? "uncosted" : "unobserved") === 0) return text;
  return known > 0 ? `${text} + ${UNKNOWN}` : UNKNOWN;
}
