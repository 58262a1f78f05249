import { DAY, HOUR } from "../clock.js";
import { localTime, minuteOf, nextLocal } from "../local-time.js";
import type { Settings } from "../settings.js";

/** A bedtime that was missed by more than this, while the bridge was down, is left for the next evening. */
const GRACE_MS = 4 * HOUR;

/** The first bedtime after `after` that is still worth a turn at `now`, or null if none is set. */
export function nextBedtime({ life, persona }: Settings, after: number, now: number): number | null {
  const minute = minuteOf(life.bedtime ?? "");
  return minute === null ? null : nextLocal(minute, Math.max(after, now - GRACE_MS), persona.timezone);
}

/** Half a day, so that a change of time zone cannot bring the same evening round twice. */
export const BEDTIME_REST_MS = DAY / 2;

/** When the quiet hours that `now` is in end, or 0. */
export function quietUntil({ life, persona }: Settings, now: number): number {
  const [from, to] = (life.quietHours ?? "").split("-").map(minuteOf);
  if (typeof from !== "number" || typeof to !== "number") return 0;
  const { minute } = localTime(now, persona.timezone);
  const isQuiet = from <= to ? minute >= from && minute < to : minute >= from || minute < to;
  return isQuiet ? nextLocal(to, now, persona.timezone) : 0;
}
