import { sql } from "kysely";
import type { SpeakerId } from "../base/segment.js";
import type { Message } from "../chat/messages.js";
import { findRecord, type MemoryRecord } from "../memory/records.js";
import { statement } from "../store/statement.js";
import { idOfKey, messageKey, recordKey, type Tables } from "../store/store.js";
import type { Tx } from "../store/transaction.js";

declare module "../store/store.js" {
  interface Tables {
    /**
     * The messages and records that an erasure has found and not yet wiped, by their keys in the search index. A
     * negative key is a turn's id, with as JSON the `pieces` that it took from them.
     */
    marks: { erasure: number; key: number; pieces: string | null };
  }
}

/** One act of forgetting. It is stored after each batch, so that it survives a crash. */
export interface Erasure {
  id: number;
  people: SpeakerId[];
  /** Those that go whole. */
  conversations: string[];
  /** The turns that wrote something which is forgotten by name. */
  authors: number[];
  /** The newest row of each table as it began. What comes later stays. */
  through: Record<"messages" | "records" | "turns" | "bubbles", number>;
  /** The times for its tombstones. */
  at: number;
  heardAt: number;
  /** A sender's withdrawal is anyone's to make, so it waits for what would cost other people their replies. */
  isWithdrawal: boolean;
  /** Where it has found anything, and those of them that are hidden just now. */
  places: string[];
  hidden: string[];
  /** How many stages it has finished, and the last row that it handled in the next. */
  stage: number;
  cursor: number;
  /** By conversation, the note and the query that still stand and came of what is forgotten. */
  carried: Record<string, { note?: string; query?: string }>;
  /** How many have been wiped. */
  messages: number;
  records: number;
  /** The chat that asked for it, and what is said there once all is erased. */
  answer?: { conversation: string; text: string | null };
  /** The people's private chats are not removed before this. */
  removeAt: number;
}

/** Handles one batch. It returns whether there is more, or a time to try again. */
export type Stage = (tx: Tx, erasure: Erasure) => Promise<"done" | "more" | { at: number }>;

const insertMark = statement((db, row: Tables["marks"]) =>
  db
    .insertInto("marks")
    .values(row)
    .onConflict((conflict) => conflict.doNothing()),
);

export function addPlace({ places }: Erasure, conversation: string): void {
  if (!places.includes(conversation)) places.push(conversation);
}

/** Whether a message goes for who said it or where, though it may not have been marked yet. */
export function takes(
  { people, conversations, through }: Erasure,
  conversation: string,
  { message, speaker }: { message: number; speaker: SpeakerId },
): boolean {
  return message <= through.messages && (people.includes(speaker) || conversations.includes(conversation));
}

/** Marks messages, and the records that rest on them. Returns the keys of both. */
export async function markMessages(
  tx: Tx,
  erasure: Erasure,
  messages: readonly Pick<Message, "id" | "conversation" | "speaker">[],
): Promise<number[]> {
  if (messages.length === 0) return [];
  const keys = messages.map(({ id }) => messageKey(id));
  for (const { conversation } of messages) addPlace(erasure, conversation);
  for (const key of keys) await insertMark(tx, { erasure: erasure.id, key, pieces: null });
  const ids = messages.map(({ id }) => id);
  return [...keys, ...(await markLearned(tx, erasure, ids))];
}

export async function markLearned(tx: Tx, erasure: Erasure, messages: readonly number[]): Promise<number[]> {
  const keys: number[] = [];
  const sources = tx.db.selectFrom("recordSources").where("message", "in", messages);
  for (const { record, speaker } of await sources.select(["record", "speaker"]).distinct().execute())
    keys.push(...(await loseSource(tx, erasure, record, speaker)));
  return keys;
}

export async function markRecord(
  tx: Tx,
  erasure: Erasure,
  record: Pick<MemoryRecord, "id" | "conversation">,
): Promise<number> {
  const key = recordKey(record.id);
  addPlace(erasure, record.conversation);
  await insertMark(tx, { erasure: erasure.id, key, pieces: null });
  return key;
}

export async function markTurn(tx: Tx, erasure: Erasure, id: number, pieces: readonly string[]): Promise<void> {
  await insertMark(tx, { erasure: erasure.id, key: -id, pieces: JSON.stringify(pieces) });
}

/** A record goes with any of its sources, except that the operator's words on one person do not hang on another's. */
export async function loseSource(tx: Tx, erasure: Erasure, id: number, speaker: SpeakerId): Promise<number[]> {
  const record = await findRecord(tx, id);
  if (!record) return [];
  const isOperators = record.authored && record.state === "active" && record.subject !== speaker;
  if (!isOperators || (record.subject === null && !erasure.isWithdrawal))
    return [await markRecord(tx, erasure, record)];
  await tx.db.deleteFrom("recordSources").where("record", "=", id).where("speaker", "=", speaker).execute();
  return [];
}

export const marksOf = ({ db }: Tx, { id }: Erasure) => db.selectFrom("marks").select("key").where("erasure", "=", id);

/** The lowest ids of the marked records or messages. */
export async function firstMarked(
  tx: Tx,
  erasure: Erasure,
  kind: "records" | "messages",
  limit: number,
): Promise<number[]> {
  const rows = marksOf(tx, erasure)
    .where("key", ">", 0)
    .where(sql`"key" % 2`, "=", kind === "records" ? 1 : 0);
  return (await rows.orderBy("key").limit(limit).execute()).map(({ key }) => idOfKey(key));
}

export async function whichMarked(tx: Tx, erasure: Erasure, keys: readonly number[]): Promise<Set<number>> {
  const list = sql`(${sql.raw([0, ...new Set(keys)].map(Number).join())})`;
  return new Set(
    (
      await marksOf(tx, erasure)
        .where("key", "in", list as never)
        .execute()
    ).map(({ key }) => key),
  );
}

/** The ids that give a forgotten person's number away. */
export function idsOf({ people, conversations }: Erasure): string[] {
  return people.length > 0 ? [...people, ...conversations] : [];
}
