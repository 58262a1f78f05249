import { type Context, createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Result } from "../api.js";
import { LOCALE } from "../language.js";

/** The persona's name, time zone and clock. */
export const Frame: Context<Result<"frame">> = createContext({
  name: "",
  timezone: "UTC",
  now: 0,
  hasModel: false as boolean,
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
  const [unit, ms] = UNITS.find(([, length]) => Math.abs(at - now) >= length) ?? UNITS[3];
  const year = Math.abs(at - now) > 180 * UNITS[0][1] ? "numeric" : undefined;
  const text = isRelative
    ? relative.format(Math.trunc((at - now) / ms), unit)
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
