import { DAY } from "../../src/base/index.js";
import { MARGIN_MS } from "./cursors.js";
import type { Row } from "./row.js";

export const MAX_AGE_MS = 7 * DAY;

/** The stretch of one chat that a catch-up has to account for. */
export interface Span {
  /** All before this is stored, or is from before the first connection. */
  from: number;
  /** Rows are taken from here on. It is later than `from` when the age limit bites. */
  takeFrom: number;
  to: number;
  /** Whether a message has ever been seen there. If not, the chat may simply have begun late. */
  hasMessages: boolean;
}

/** What history gave for a span. */
export interface Reading {
  /** Oldest first. The first few may be older than was asked for. */
  rows: Row[];
  /**
   * `reached`: a row older than was asked for. `exhausted`: the implementation has nothing older. `cut`: there is more,
   * but it cannot be had. `failed`: there may be more, and asking again may help.
   */
  end: "reached" | "exhausted" | "cut" | "failed";
}

export function spanToCover(cursor: number | undefined, firstConnectedAt: number, now: number): Span {
  const from = Math.max(cursor ?? 0, firstConnectedAt);
  return { from, takeFrom: Math.max(from, now - MAX_AGE_MS), to: now, hasMessages: cursor !== undefined };
}

/** The times between which messages may be missing for good, if what was read does not meet what is stored. */
export function findGap(span: Span, { rows, end }: Reading): { from: number; to: number } | undefined {
  const { from, takeFrom, hasMessages } = span;
  const oldest = rows[0]?.sentAt;
  // A cursor may trail the newest stored message, so a row just after it can still be that message.
  const storedUpTo = hasMessages ? from + MARGIN_MS : from;
  const skippedAsOld = rows.some(({ sentAt }) => sentAt >= storedUpTo && sentAt < takeFrom);
  const startsLate = end === "exhausted" && hasMessages && oldest !== undefined && oldest > storedUpTo;
  if (end === "cut" || startsLate) return { from, to: Math.max(oldest ?? span.to, takeFrom) };
  return skippedAsOld ? { from, to: takeFrom } : undefined;
}

/** The times between which a group's sequence skips, as it does over NapCat's own downtime. */
export function findHole({ from, hasMessages }: Span, rows: readonly Row[]): { from: number; to: number } | undefined {
  const numbered = rows.filter(({ sequence }) => Number(sequence) > 0);
  numbered.sort((a, b) => Number(a.sequence) - Number(b.sequence));
  let hole: { from: number; to: number } | undefined;
  for (const [index, after] of numbered.entries()) {
    const before = numbered[index - 1];
    if (!before || Number(after.sequence) - Number(before.sequence) <= 1) continue;
    // In a chat that is new to us, all that is missing may be from before the first connection.
    if ((hasMessages ? after : before).sentAt < from) continue;
    hole = { from: hole?.from ?? Math.max(before.sentAt, from), to: after.sentAt };
  }
  return hole;
}
