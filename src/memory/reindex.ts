import { updateLife } from "../life/life.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { indexRecord, recordKey, requestIndexing } from "./indexing.js";
import { findRecord } from "./records.js";

/** Whether the store is a copy from another kind of database, which comes without a search index. */
export async function lacksIndex({ db }: Session): Promise<boolean> {
  return (await db.selectFrom("meta").select("key").where("key", "=", "unindexed").execute()).length > 0;
}

/** Indexes the records at once, and leaves the messages to the index job. */
export async function reindex(tx: Tx): Promise<void> {
  if (!(await lacksIndex(tx))) return; // another process has got there first
  await tx.db.deleteFrom("meta").where("key", "=", "unindexed").execute();
  for (const { id } of await tx.db.selectFrom("records").select("id").execute()) {
    const record = await findRecord(tx, id);
    await tx.index.remove(tx.db, [recordKey(id)]);
    if (record) await indexRecord(tx, record);
  }
  await tx.db.updateTable("conversations").set({ indexed: 0 }).execute();
  await updateLife(tx, { indexedThrough: 0 });
  await requestIndexing(tx);
}
