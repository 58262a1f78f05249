import { statement } from "../store/statement.js";
import type { Flag } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { requestEmbedding } from "./embeddings.js";
import { indexRecord, recordKey } from "./indexing.js";
import {
  type LogRow,
  type MemoryRecord,
  type NewRecord,
  RECORD_COLUMNS,
  type Source,
  type SourceRow,
} from "./records.js";

// A record is made, ended, promoted and deleted only here, which keeps the index, the log and the mirror in step with it.

const BLANK = {
  title: null,
  kind: null,
  epistemic: null,
  subject: null,
  validFrom: null,
  validTo: null,
  supersededBy: null,
  vaultFile: null,
  endedAt: null,
};

export async function addRecord(tx: Tx, fields: NewRecord, sources: readonly Source[]): Promise<MemoryRecord> {
  const values = {
    ...BLANK,
    state: "active",
    authored: 0,
    promoted: 0,
    uses: 0,
    createdAt: tx.now,
    ...fields,
  } as const;
  const record = await tx.db.insertInto("records").values(values).returning(RECORD_COLUMNS).executeTakeFirstOrThrow();
  await addSources(tx, record.id, sources);
  await indexRecord(tx, record);
  await noteChange(tx, record, record.authored ? "authored" : "learned");
  await requestEmbedding(tx);
  return record;
}

const addSource = statement((db, row: SourceRow) =>
  db
    .insertInto("recordSources")
    .values(row)
    .onConflict((conflict) => conflict.doNothing()),
);

export async function addSources(tx: Tx, record: number, sources: readonly Source[]): Promise<void> {
  for (const { message, speaker } of sources) await addSource(tx, { record, message, speaker });
}

/** Takes a record out of use, and keeps it as history. */
export async function endRecord(
  tx: Tx,
  record: MemoryRecord,
  by: MemoryRecord | null,
  authored: Flag = record.authored,
): Promise<void> {
  const state = by ? "superseded" : "retired";
  await tx.db
    .updateTable("records")
    .set({ state, authored, supersededBy: by?.id ?? null, endedAt: tx.now })
    .where("id", "=", record.id)
    .execute();
  await noteChange(tx, record, state);
}

export async function setPromoted(tx: Tx, record: MemoryRecord, promoted: Flag): Promise<void> {
  await tx.db.updateTable("records").set({ promoted }).where("id", "=", record.id).execute();
  await tx.index.remove(tx.db, [recordKey(record.id)]);
  await indexRecord(tx, { ...record, promoted });
  await noteChange(tx, record, promoted ? "promoted" : "demoted");
}

/** What it had superseded stands again, since that still has its own evidence. */
export async function deleteRecord(tx: Tx, record: MemoryRecord): Promise<void> {
  const { id, supersededBy } = record;
  const heirs = supersededBy === null ? ({ state: "active", supersededBy, endedAt: null } as const) : { supersededBy };
  await tx.db.updateTable("records").set(heirs).where("supersededBy", "=", id).execute();
  await tx.db.deleteFrom("records").where("id", "=", id).execute();
  await tx.db.deleteFrom("recordSources").where("record", "=", id).execute();
  await tx.index.remove(tx.db, [recordKey(id)]);
  await noteChange(tx, record, "forgotten");
}

async function noteChange(tx: Tx, { id, conversation }: MemoryRecord, action: LogRow["action"]): Promise<void> {
  await tx.db.insertInto("memoryLog").values({ conversation, action, record: id, at: tx.now }).execute();
  await tx.db
    .insertInto("mirrors")
    .values({ conversation, stale: 1, files: "{}" })
    .onConflict((conflict) => conflict.column("conversation").doUpdateSet({ stale: 1 }))
    .execute();
}

export async function setTended({ db }: Tx, { id }: MemoryRecord, tended: MemoryRecord["tended"]): Promise<void> {
  await db.updateTable("records").set({ tended }).where("id", "=", id).execute();
}
