import type { SpeakerId } from "../base/segment.js";
import { batchInsert } from "./statement.js";
import type { Flag, Session } from "./store.js";
import type { Tx } from "./transaction.js";

declare module "./store.js" {
  interface Tables {
    journal: Numbered<{ id: number; entry: string }>;
  }
}

/**
 * A wish that must outlive a restore. It holds no text. It is kept both in the store and in a file beside it, so that
 * either may be lost.
 */
export type JournalEntry = { at: number } & (
  | Tombstone
  | { muted: boolean }
  | { optedOut: boolean; connector: string; peer: string }
  | { unlinked: SpeakerId }
  | { blocked: SpeakerId; until: number }
  | { chat: string; reins: Partial<Reins> }
  /** Something of a feature's, by a key that the feature knows. */
  | { cancelled: string }
);

/** What the operator has set for one chat. */
export interface Reins {
  /** Null leaves it to the config. */
  trial: Flag | null;
  quietedUntil: number;
  takenOverUntil: number;
  /** Talk up to this time is kept out of its history. */
  clearedAt: number;
  /** In place of the config's. */
  chattiness: number | null;
  quietHours: string | null;
}

export interface Tombstone {
  at: number;
  forget: Forgettable;
  /** How far the platforms' clocks had got. Format 14 did not note it. */
  heardAt?: number;
}

export type Forgettable =
  | { person: SpeakerId }
  | { conversation: string }
  /** By the platform's id, which outlives a restore, and by its place, which outlives a renumbering. */
  | { conversation: string; message: string; sentAt?: number; sequence?: string }
  /** A bubble, by a hash too short to give its words away. Its echo may come without any id that we know. */
  | { conversation: string; words: string; createdAt: number }
  /** Ids are used again after a restore, so its time of making tells it from a later one. */
  | { record: number; createdAt: number; conversation: string; sources: string[] };

const insert = batchInsert<{ entry: string }>((db, rows) => db.insertInto("journal").values(rows));

export async function addToJournal(tx: Tx, entries: readonly JournalEntry[]): Promise<void> {
  if (entries.length === 0) return;
  tx.journal(entries);
  await insert(
    tx,
    entries.map((entry) => ({ entry: JSON.stringify(entry) })),
  );
}

/** Oldest first. */
export async function storedJournal({ db }: Session): Promise<JournalEntry[]> {
  const rows = await db.selectFrom("journal").select("entry").orderBy("id").execute();
  return rows.map(({ entry }) => JSON.parse(entry));
}

/** The entries that `others` lacks. */
export function missingFrom(others: readonly JournalEntry[], entries: readonly JournalEntry[]): JournalEntry[] {
  const keyOf = (entry: JournalEntry): string =>
    JSON.stringify(Object.entries({ ...entry, forget: 0, ...("forget" in entry && entry.forget) }).sort());
  const known = new Set(others.map(keyOf));
  return entries.filter((entry) => !known.has(keyOf(entry)));
}
