import { MINUTE, SECOND } from "../../base/clock.js";
import type { Avatar, State } from "./avatar.js";

/** `paid` answers a paid message or a gift, and `aside` answers nothing. */
export type Priority = "paid" | "reply" | "aside";

const RULES: Record<Priority, { rank: number; keepsMs: number }> = {
  paid: { rank: 2, keepsMs: 10 * MINUTE },
  reply: { rank: 1, keepsMs: MINUTE },
  aside: { rank: 0, keepsMs: 20 * SECOND },
};

export const MAX_WAITING = 20;

/** One bubble, as a page presents it. */
export interface Line {
  text: string;
  avatar: string;
  emotion: string | null;
  gesture: string | null;
  priority: Priority;
  /** In base64. */
  audio: string | null;
}

/** What the figure does between lines. */
export interface Rest {
  state: Exclude<State, "speaking">;
  avatar: string;
}

/** All that a page is ever told. Files are named by their addresses on the stage's listener. */
export type StageEvent =
  | { kind: "cast"; avatars: Record<string, Avatar>; core: string | null }
  | { kind: "rest"; rest: Rest }
  | { kind: "line"; line: Line };

/** By priority, and then in order of arrival. Past the limit, the least of them is left out. */
export function inLine<T extends { priority: Priority }>(waiting: readonly T[], newcomer: T): T[] {
  return [...waiting, newcomer].sort((a, b) => RULES[b.priority].rank - RULES[a.priority].rank).slice(0, MAX_WAITING);
}

/** Playback on one page. It lives only in that page's memory. */
export interface Show {
  playing: Line | null;
  waiting: readonly (Line & { expiresAt: number })[];
}

export const NO_SHOW: Show = { playing: null, waiting: [] };

/** Only a paid line interrupts, and never another paid one. What it cuts short is not resumed. */
export function offer({ playing, waiting }: Show, line: Line, now: number): Show {
  const fresh = waiting.filter(({ expiresAt }) => expiresAt > now);
  const show = { playing, waiting: inLine(fresh, { ...line, expiresAt: now + RULES[line.priority].keepsMs }) };
  return !playing || (line.priority === "paid" && playing.priority !== "paid") ? advance(show, now) : show;
}

/** Ends the line that is playing, and begins the next that has not expired. */
export function advance({ waiting }: Show, now: number): Show {
  const [playing = null, ...rest] = waiting.filter(({ expiresAt }) => expiresAt > now);
  return { playing, waiting: rest };
}

/** How long a subtitle without audio stays. By bytes, as a Chinese character takes longer to read than a letter. */
export function readingMs(text: string): number {
  return Math.min(1500 + 60 * new TextEncoder().encode(text).length, 20 * SECOND);
}
