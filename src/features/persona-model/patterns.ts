import type { SelectQueryBuilder } from "kysely";
import { z } from "zod";
import type { SpeakerId } from "../../base/segment.js";
import type { Session, Tables } from "../../store/store.js";
import type { Level, PatternRow, Reading } from "./tables.js";

/** What a reading is shown: a record, or a pattern of a lower level. */
export interface ReadingItem {
  ref: string;
  text: string;
  topic: string;
  isAuthored: boolean;
  subjects: SpeakerId[];
  /** Local dates. A record has one. */
  days: string[];
  /** The records beneath it. */
  records: number[];
}

export interface Support extends Pick<ReadingItem, "subjects" | "days" | "records"> {
  members: string[];
}

export type Pattern = PatternRow & Pick<Reading, "level" | "conversation">;

const PREFIXES: Record<Level, string> = { face: "f", volume: "v", root: "root" };

export function refOf({ level, id }: Pick<Pattern, "level" | "id">): string {
  return `${PREFIXES[level]}${id}`;
}

/** The number in any reference, such as `r7` or `f3`. */
export function numberOf(ref: string): number {
  return Number(ref.replace(/^\D+/, ""));
}

export function selectPatterns({ db }: Session): SelectQueryBuilder<Tables, "patterns" | "readings", Pattern> {
  return db
    .selectFrom("patterns")
    .innerJoin("readings", "readings.id", "patterns.reading")
    .selectAll("patterns")
    .select(["level", "conversation"])
    .orderBy("patterns.id");
}

export function itemOf(pattern: Pattern): ReadingItem {
  const { subjects, days, records }: Support = JSON.parse(pattern.support);
  return { ref: refOf(pattern), text: pattern.text, topic: pattern.topic, isAuthored: false, subjects, days, records };
}

function supportOf(members: readonly ReadingItem[]): Support {
  return {
    members: members.map(({ ref }) => ref),
    subjects: [...new Set(members.flatMap(({ subjects }) => subjects))].sort(),
    days: [...new Set(members.flatMap(({ days }) => days))].sort(),
    records: [...new Set(members.flatMap(({ records }) => records))].sort((a, b) => a - b),
  };
}

/** The bar for a pattern: two days at every level, and for a volume two people or two topics as well. */
export function supports(level: Level, members: readonly ReadingItem[]): boolean {
  const { days, subjects } = supportOf(members);
  const topics = new Set(members.map(({ topic }) => topic));
  return days.length >= 2 && (level !== "volume" || subjects.length >= 2 || topics.size >= 2);
}

export const MAX_PATTERNS: Record<Level, number> = { face: 5, volume: 3, root: 1 };

export const answerSchema = z.object({
  patterns: z.array(
    z.object({
      text: z.string().trim().min(1).max(2000),
      topic: z.string().trim().toLowerCase().max(100).default(""),
      members: z.array(z.string()),
    }),
  ),
});

/** The proposals that stand. The model's word is not taken for the support: it is counted from what was shown. */
export function acceptPatterns(
  level: Level,
  shown: readonly ReadingItem[],
  { patterns }: z.infer<typeof answerSchema>,
): Pick<PatternRow, "text" | "topic" | "support">[] {
  return patterns
    .flatMap(({ text, topic, members }) => {
      const cited = shown.filter(({ ref }) => members.includes(ref));
      return supports(level, cited) ? { text, topic, support: JSON.stringify(supportOf(cited)) } : [];
    })
    .slice(0, MAX_PATTERNS[level]);
}
