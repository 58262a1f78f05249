import { expect, it } from "vitest";
import { readTime } from "../../../src/base/read-time.js";

const NOW = "2026-03-02T04:00:00.000Z"; // noon in Shanghai

it.each([
  ["+90s", "2026-03-02T04:01:30.000Z"],
  ["+1h30m", "2026-03-02T05:30:00.000Z"],
  [" 1.5d ", "2026-03-03T16:00:00.000Z"],
  ["7:30", "2026-03-02T23:30:00.000Z"],
  ["2026-03-02T20:00", "2026-03-02T12:00:00.000Z"],
  ["2026-03-02 20:00:05", "2026-03-02T12:00:05.000Z"],
  ["2026-03-02T20:00Z", "2026-03-02T20:00:00.000Z"],
  ["2026-03-02T20:00:00-05:00", "2026-03-03T01:00:00.000Z"],
  ["-5m", NOW],
  ["1999-01-01T00:00:00Z", NOW],
  ["明天", null],
  ["2026-02-30T09:00", null],
  ["25:00", null],
  ["+99999d", null],
  ["+5", null],
  [1772424000, null],
  [{}, null],
])("%j is %s", (value, expected) => {
  expect(readTime(value, Date.parse(NOW), "Asia/Shanghai")).toBe(expected && Date.parse(expected));
});
