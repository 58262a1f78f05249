import { z } from "zod";
import { DAY, FOREVER, HOUR, MINUTE, SECOND } from "./clock.js";
import { instantOf, minuteOf, nextLocal } from "./local-time.js";

const UNITS = { s: SECOND, m: MINUTE, h: HOUR, d: DAY };
const RELATIVE = /^[+-]?(?:\d+(?:\.\d+)?[smhd])+$/;
const FURTHEST = 3660 * DAY;
const iso = z.iso.datetime({ offset: true, local: true });

/**
 * The instant that a model means by `+1h30m`, `07:30` or ISO 8601, which without an offset is in the persona's zone.
 * The past means now. Null for anything else, or for more than ten years ahead.
 */
export function readTime(value: unknown, now: number, timeZone: string): number | null {
  const at = typeof value === "string" && value.length < 64 ? instantIn(value.trim(), now, timeZone) : null;
  return at === null || !(at <= now + FURTHEST) ? null : Math.max(now, Math.round(at));
}

/** The same, but the past stays the past, and a date alone is its first moment. */
export function readInstant(text: string | undefined, now: number, timeZone: string): number | null {
  const at =
    text !== undefined && text.length < 64
      ? instantIn(text.trim().replace(/^\d{4}-\d\d-\d\d$/, "$&T00:00"), now, timeZone)
      : null;
  return at !== null && Math.abs(at) < FOREVER ? Math.round(at) : null;
}

function instantIn(text: string, now: number, timeZone: string): number | null {
  if (RELATIVE.test(text)) {
    const parts = [...text.matchAll(/([\d.]+)([smhd])/g)];
    const ms = parts.reduce((sum, [, count, unit]) => sum + Number(count) * UNITS[unit as keyof typeof UNITS], 0);
    return text.startsWith("-") ? now - ms : now + ms;
  }
  const minute = minuteOf(text);
  if (minute !== null) return nextLocal(minute, now, timeZone);
  const stamp = text.replace(" ", "T").replace(/(T\d\d:\d\d)(?![:\d])/, "$1:00");
  if (!iso.safeParse(stamp).success) return null;
  return /(Z|[+-]\d\d:\d\d)$/.test(stamp) ? Date.parse(stamp) : instantOf(Date.parse(`${stamp}Z`), timeZone);
}
