import type { StoredText } from "../../base/text.js";
import type { Flag, Numbered } from "../../store/store.js";

declare module "../../store/store.js" {
  interface WorkKinds {
    build: true;
    buildSchedule: true;
  }
  interface Tables {
    builds: Numbered<Build>;
    readings: Numbered<Reading>;
    /** All that a reading is shown, cited or not, as `r7` or `f3`. */
    readingInputs: { reading: number; ref: string };
    patterns: Numbered<PatternRow>;
  }
}

export const LEVELS = ["face", "volume", "root"] as const;
export type Level = (typeof LEVELS)[number];

/** One build. At most one is unfinished, and only the last finished one is kept. */
export interface Build {
  id: number;
  startedAt: number;
  /** Set only in the transaction that publishes its readings. */
  finishedAt: number | null;
  /** The schedule began or resumed it, so it may repeat no call that may have been billed. */
  scheduled: Flag;
  /** Why it waits for the operator or the schedule, if it does. */
  problem: StoredText | null;
  pausedAt: number | null;
  /** What it planned last. Null before the first. */
  conversation: string | null;
  level: Level | null;
  /** Readings that failed in a row. */
  failures: number;
  /** JSON: a `Summary`, once it has finished. */
  summary: string | null;
}

/** One call's worth of one audience's items. It outlives its build, so the same items are never paid for twice. */
export interface Reading {
  id: number;
  /** A hash of its inputs. */
  key: string;
  conversation: string;
  level: Level;
  /** The last build that wanted it. */
  build: number;
  /** The operator's next build tries a `failed` one again, but not one that moderation `refused`. */
  state: "due" | "calling" | "done" | "failed" | "refused";
  /** JSON. */
  attempts: string;
  model: string | null;
  /** It belongs to the last finished build. */
  published: Flag;
}

/** A face, a volume or the root. Its audience is that of its reading's conversation. */
export interface PatternRow {
  id: number;
  reading: number;
  text: string;
  topic: string;
  /** JSON: a `Support`. */
  support: string;
  createdAt: number;
}
