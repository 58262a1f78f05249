import { DAY, MINUTE } from "./clock.js";

/** Zones change their offset only on a quarter hour, and asking Intl for each line of a prompt is slow. */
const STEP = 15 * MINUTE;
const zones = new Map<string, { format: Intl.DateTimeFormat; offsets: Map<number, number> }>();

function offsetAt(at: number, timeZone: string): number {
  let zone = zones.get(timeZone);
  if (!zone || zone.offsets.size > 10_000) {
    zone = { format: new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }), offsets: new Map() };
    zones.set(timeZone, zone);
  }
  const step = Math.floor(at / STEP);
  let offset = zone.offsets.get(step);
  if (offset === undefined) {
    const [, sign = "+", hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(zone.format.format(at)) ?? [];
    offset = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
    zone.offsets.set(step, offset);
  }
  return offset;
}

export interface LocalTime {
  /** Days since 1970-01-01 on the local calendar. */
  day: number;
  /** Minutes since local midnight. */
  minute: number;
}

export function localTime(at: number, timeZone: string): LocalTime {
  const local = at + offsetAt(at, timeZone);
  const day = Math.floor(local / DAY);
  return { day, minute: Math.floor((local - day * DAY) / MINUTE) };
}

/** The first instant after `after` at which local clocks show `minute`. */
export function nextLocal(minute: number, after: number, timeZone: string): number {
  const now = localTime(after, timeZone);
  const local = (now.day + (minute > now.minute ? 0 : 1)) * DAY + minute * MINUTE;
  const exact = instantOf(local, timeZone);
  return exact > after ? exact : local - offsetAt(after, timeZone);
}

/** The instant at which local clocks show what UTC clocks show at `local`. */
export function instantOf(local: number, timeZone: string): number {
  return local - offsetAt(local - offsetAt(local, timeZone), timeZone);
}

/** Reads a time of day such as 7:30, in minutes since midnight. */
export function minuteOf(text: string): number | null {
  const [, hours, minutes] = /^([01]?\d|2[0-4]):([0-5]\d)$/.exec(text) ?? [];
  return hours ? (Number(hours) * 60 + Number(minutes)) % (DAY / MINUTE) : null;
}

/** As in 2026-03-02 09:05. */
export function stampOf(at: number, timeZone: string): string {
  const local = localTime(at, timeZone);
  return `${dateOf(local)} ${timeOf(local)}`;
}

/** The lines of a prompt are mostly of one day. */
let lastDate = { day: 0, text: "1970-01-01" };

/** As in 2026-03-02. */
export function dateOf({ day }: LocalTime): string {
  if (day !== lastDate.day) lastDate = { day, text: new Date(day * DAY).toISOString().slice(0, 10) };
  return lastDate.text;
}

/** As in 09:05. */
export function timeOf({ minute }: LocalTime): string {
  return `${String(Math.floor(minute / 60)).padStart(2, "0")}:${String(minute % 60).padStart(2, "0")}`;
}

/** 0 is Sunday. */
export function weekdayOf({ day }: LocalTime): number {
  return (day + 4) % 7;
}
