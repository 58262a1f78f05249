import { MINUTE, SECOND } from "../clock.js";

/**
 * An unbroken back-and-forth with one speaker. Another bot answers every reply and nothing else, so leaving it
 * unanswered once ends the loop, while a person only has to write again.
 */
export interface Rally {
  points: number;
  /** When the persona last replied. */
  repliedAt: number;
  /** When it stopped replying. */
  brokenAt?: number;
}

/** 120 exchanges, or 30 if each comes quicker than a person can read and type. */
const LIMIT = 120;
const QUICK = { ms: 5 * SECOND, points: 4 };
const PAUSE_MS = 30 * MINUTE;
export const SILENCE_MS = 2 * MINUTE;

export function afterReply(rally: Rally | undefined, heardAt: number, now: number): Rally {
  const gap = heardAt - (rally?.repliedAt ?? 0);
  if (!rally || rally.brokenAt || gap > PAUSE_MS) return { points: 1, repliedAt: now };
  return { points: rally.points + (gap >= 0 && gap < QUICK.ms ? QUICK.points : 1), repliedAt: now };
}

/** Whether to leave a speaker unanswered, whose latest message came at `heardAt`. */
export function isBroken({ points, repliedAt, brokenAt }: Rally, heardAt: number): boolean {
  return brokenAt === undefined ? points >= LIMIT && heardAt - repliedAt <= PAUSE_MS : heardAt <= brokenAt + SILENCE_MS;
}

/** A broken one is kept, since its speaker's messages are still held by it. */
export function isStale({ repliedAt, brokenAt }: Rally, now: number): boolean {
  return brokenAt === undefined && now - repliedAt > 4 * PAUSE_MS;
}
