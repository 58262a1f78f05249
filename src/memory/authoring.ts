import { FOREVER } from "../clock.js";
import type { Tx } from "../store/transaction.js";
import { t } from "../text.js";
import { UserError } from "../user-error.js";
import { addRecord, endRecord } from "./changes.js";
import { holds } from "./matching.js";
import {
  findRecord,
  findTwin,
  latestOf,
  MAX_RECORD_LENGTH,
  type MemoryRecord,
  type NewRecord,
  RECORD_COLUMNS,
  recordIdOf,
  sourcesOf,
} from "./records.js";

export async function knownRecord(tx: Tx, name: string): Promise<MemoryRecord> {
  const record = await findRecord(tx, recordIdOf(name) ?? 0);
  if (!record)
    throw new UserError(
      t(
        '没有这条记忆。编号可用 "memory search" 查看，例如 r7。',
        'There is no such record. "memory search" shows their ids, such as r7.',
      ),
    );
  return record;
}

function checkText(text: string): void {
  if (!text.trim() || text.length > MAX_RECORD_LENGTH)
    throw new UserError(
      t(`一条记忆应为 1 到 ${MAX_RECORD_LENGTH} 个字。`, `A record holds 1 to ${MAX_RECORD_LENGTH} characters.`),
    );
}

/** Puts the operator's words in a belief's place, at once and for the same audience. It takes over the old one's sources. */
export async function correct(tx: Tx, record: MemoryRecord, text: string): Promise<MemoryRecord> {
  checkText(text);
  const old = await latestOf(tx, record);
  if (old.text === text && old.state === "active" && old.authored) return old;
  const { conversation, document, title, kind, subject, promoted, vaultFile } = old;
  const fields = { conversation, document, title, kind, subject, promoted, vaultFile, text, authored: 1 } as const;
  const validity = (old.validTo ?? FOREVER) > tx.now ? { validFrom: old.validFrom, validTo: old.validTo } : {};
  const corrected = await addRecord(tx, { ...fields, ...validity }, await sourcesOf(tx, { record: old.id }));
  await endRecord(tx, old, corrected, 1);
  return corrected;
}

export async function author(tx: Tx, record: NewRecord): Promise<MemoryRecord> {
  checkText(record.text);
  const twin = await findTwin(tx, record);
  return twin?.state === "active" ? twin : addRecord(tx, { ...record, authored: 1 }, []);
}

/** Retires a record on the operator's word. It stays as history, so that consolidation does not learn it again. */
export async function strike(tx: Tx, record: MemoryRecord): Promise<void> {
  const latest = await latestOf(tx, record);
  if (latest.state === "active") await endRecord(tx, latest, null, 1);
}

/** The record whose id is `which`, or else the active ones that hold its words. At most six. */
export function recordsNamed(tx: Tx, which: string): Promise<MemoryRecord[]> {
  const id = recordIdOf(which);
  return tx.db
    .selectFrom("records")
    .select(RECORD_COLUMNS)
    .where((eb) => (id ? eb("id", "=", id) : eb.and([eb("state", "=", "active"), holds("text", which)])))
    .limit(6)
    .execute();
}
