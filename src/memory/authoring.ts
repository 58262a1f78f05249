import { FOREVER } from "../base/clock.js";
import { t, UserError } from "../base/text.js";
import { containsWords } from "../store/statement.js";
import type { Tx } from "../store/transaction.js";
import { addRecord, endRecord } from "./changes.js";
import {
  findRecord,
  findTwin,
  latestOf,
  MAX_RECORD_LENGTH,
  type MemoryRecord,
  type NewRecord,
  RECORD_COLUMNS,
  recordIdOf,
  type Source,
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

export async function authorRecord(tx: Tx, record: NewRecord): Promise<MemoryRecord> {
  checkText(record.text);
  const twin = await findTwin(tx, record);
  return twin?.state === "active" ? twin : addRecord(tx, { ...record, authored: 1 }, []);
}

/** Retires a record on the operator's word. It stays as history, so that consolidation does not learn it again. */
export async function retireRecord(tx: Tx, record: MemoryRecord): Promise<void> {
  const latest = await latestOf(tx, record);
  if (latest.state === "active") await endRecord(tx, latest, null, 1);
}

/** The record whose id is `which`, or else the active ones that hold its words. At most six. */
export function recordsNamed(tx: Tx, which: string): Promise<MemoryRecord[]> {
  const id = recordIdOf(which);
  return tx.db
    .selectFrom("records")
    .select(RECORD_COLUMNS)
    .where((eb) => (id ? eb("id", "=", id) : eb.and([eb("state", "=", "active"), containsWords("text", which)])))
    .limit(6)
    .execute();
}

const CAPS = { observation: 50, alias: 200 };

/** Keeps an observation or an alias, once. Past its conversation's cap, the oldest that the operator did not write goes. */
export async function addNote(
  tx: Tx,
  record: NewRecord & { document: keyof typeof CAPS },
  sources: readonly Source[],
): Promise<void> {
  if (await findTwin(tx, record)) return;
  await addRecord(tx, record, sources);
  const excess = await tx.db
    .selectFrom("records")
    .select(RECORD_COLUMNS)
    .where((eb) =>
      eb.and({ conversation: record.conversation, state: "active", document: record.document, authored: 0 }),
    )
    .orderBy("id", "desc")
    .limit(1)
    .offset(CAPS[record.document])
    .executeTakeFirst();
  if (excess) await endRecord(tx, excess, null);
}
