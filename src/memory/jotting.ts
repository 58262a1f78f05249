import type { Tx } from "../store/transaction.js";
import { addRecord, endRecord } from "./changes.js";
import { findTwin, type NewRecord, RECORD_COLUMNS, type Source } from "./records.js";

const CAPS = { observation: 50, alias: 200 };

/** Keeps an observation or an alias, once. Past its conversation's cap, the oldest that the operator did not write goes. */
export async function jot(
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
