import { expect, it } from "vitest";
import { stampOf } from "../../../../src/base/local-time.js";
import { nextAfter, readAt, readEvery } from "../../../../src/features/reminders/times.js";

const ZONE = "America/New_York";
const NOW = Date.parse("2027-01-04T10:00-05:00");

it.each([
  ["+20m", "2027-01-04 10:20"],
  ["+1 hour 30 minutes", "2027-01-04 11:30"],
  ["+2w", "2027-01-18 10:00"],
  ["8：05", "2027-01-05 08:05"],
  ["21:00:00", "2027-01-04 21:00"],
  ["2027/2/3 7:00", "2027-02-03 07:00"],
  ["2027-02-03", "2027-02-03 09:00"],
  ["2027-02-03T07:00:00.000+08:00", "2027-02-02 18:00"],
  ["2027-02-29T07:00", null],
  ["+9999d", null],
  ["明天", null],
  [20, null],
])("reads the time %s", (given, stamp) => {
  const at = readAt(given, NOW, ZONE);
  expect(at && stampOf(at, ZONE)).toBe(stamp);
});

it.each([
  [undefined, null],
  [[], null],
  ["Daily", "day"],
  ["每周", "week"],
  ["month", "month"],
  ["weekdays", "12345"],
  [["Friday", "mon", "tues", "Wednesday"], "1235"],
  ["每周一、周日", "17"],
  [[0, 6], "67"],
  ["hour", undefined],
  ["2 weeks", undefined],
  [3, undefined],
  [{ days: 2 }, undefined],
])("reads the repeat %j", (given, every) => expect(readEvery(given)).toBe(every));

it.each([
  ["2027-01-31 09:00", "month", ["2027-02-28 09:00", "2027-03-31 09:00", "2027-04-30 09:00"]],
  ["2028-02-29 09:00", "year", ["2029-02-28 09:00", "2030-02-28 09:00", "2031-02-28 09:00", "2032-02-29 09:00"]],
  ["2027-03-13 02:30", "day", ["2027-03-14 03:30", "2027-03-15 02:30"]],
  ["2027-11-06 01:30", "day", ["2027-11-07 01:30", "2027-11-08 01:30"]],
  ["2027-03-10 08:00", "15", ["2027-03-12 08:00", "2027-03-15 08:00", "2027-03-19 08:00"]],
])("repeats %s every %s", (first, every, stamps) => {
  const firstAt = readAt(first, NOW, ZONE);
  let at = firstAt;
  for (const stamp of stamps) {
    at = nextAfter(at, firstAt, every, ZONE);
    expect(stampOf(at, ZONE)).toBe(stamp);
  }
});
