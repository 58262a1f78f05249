import { type Context, createContext, type JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { FOREVER } from "../../../../src/base/clock.js";
import type { Result } from "../api.js";
import { LOCALE, t } from "../language.js";

/** The persona's name, time zone and clock. */
export const Frame: Context<Result<"frame">> = createContext({
  name: "",
  timezone: "UTC",
  now: 0,
  hasModel: false as boolean,
  drafts: 0,
});

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;
const relative = new Intl.RelativeTimeFormat(LOCALE, { numeric: "auto" });

/** On the persona's clock, or with `isRelative` as in "5 minutes ago". */
export function Time({ at, isRelative }: { at: number; isRelative?: boolean }): JSX.Element {
  const { timezone: timeZone, now } = useContext(Frame);
  const date = new Date(at);
  // A unit is used from two of it, as "1 hour" is too rough for anything up to two.
  const [unit, ms] = UNITS.find(([, length]) => Math.abs(at - now) >= 2 * length) ?? UNITS[3];
  const year = Math.abs(at - now) > 180 * UNITS[0][1] ? "numeric" : undefined;
  const text = isRelative
    ? relative.format(Math.round((at - now) / ms), unit)
    : date.toLocaleString(LOCALE, {
        timeZone,
        year,
        month: "short",
        day: "numeric",
        hour: "2-digit",
        minute: "2-digit",
      });
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString(LOCALE, { timeZone })}>
      {text}
    </time>
  );
}

/** The end of something that may have none. */
export function Until({ at }: { at: number }): JSX.Element | string {
  if (at >= FOREVER) return t("直到你解除", "until you end it");
  return (
    <>
      {t("到 ", "until ")}
      <Time at={at} />
    </>
  );
}

const SPANS = [
  ["10m", t("10 分钟", "10 minutes")],
  ["1h", t("1 小时", "1 hour")],
  ["8h", t("8 小时", "8 hours")],
  ["1d", t("1 天", "1 day")],
  ["7d", t("7 天", "7 days")],
  ["forever", t("直到我解除", "Until I end it")],
] as const;

/** A form's `span`. */
export function SpanSelect({ usual }: { usual: (typeof SPANS)[number][0] }): JSX.Element {
  const [span, setSpan] = useState<string>(usual);
  return (
    <select
      name="span"
      aria-label={t("多久", "For how long")}
      value={span}
      onChange={(event) => setSpan(event.currentTarget.value)}
    >
      {SPANS.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}
