import { DAY } from "../../base/clock.js";
import type { Erased } from "../../hooks/tables.js";
import { today } from "../../model/calls.js";
import type { Tx } from "../../store/transaction.js";

const KEPT_DAYS = 30;

/**
 * Ends an attachment's attempt, or its wait for one. Its row is kept through the day that it counts toward, and
 * otherwise no longer than talk is, so that forgetting can always reach a caption through a message.
 */
export async function closeAttachment(tx: Tx, id: number, changes: { hash?: null } = {}): Promise<void> {
  const keptMs = Math.round(Math.max(1, Math.min(KEPT_DAYS, tx.settings.memory.contextDays ?? KEPT_DAYS)) * DAY);
  await tx.db
    .updateTable("attachments")
    .set((eb) => ({ ...changes, state: "done", url: null, handle: null, dueAt: eb("storedAt", "+", keptMs) }))
    .where("id", "=", id)
    .execute();
}

/** A caption lasts only while a stored message holds its picture. */
export async function dropUnusedCaptions(tx: Tx, rows: readonly { hash: string | null }[]): Promise<void> {
  for (const hash of new Set(rows.flatMap(({ hash }) => hash ?? [])))
    await tx.db
      .deleteFrom("captions")
      .where("hash", "=", hash)
      .where("pinned", "=", 0)
      .where(({ not, exists, selectFrom }) =>
        not(exists(selectFrom("attachments").select("id").where("attachments.hash", "=", hash))),
      )
      .execute();
}

/** The rows stay, blank, so that withdrawing a picture does not win back its share of the day's caps. */
export async function eraseSensed(tx: Tx, { messages, people, removed }: Erased): Promise<void> {
  const { db } = tx;
  for (const id of people)
    await db
      .updateTable("attachments")
      .set({ speaker: "" })
      .where("speaker", "=", id)
      .where("day", "is distinct from", await today(tx))
      .execute();
  for (const id of removed)
    await db.updateTable("attachments").set({ conversation: "" }).where("conversation", "=", id).execute();
  if (messages.size === 0) return;
  const rows = await db
    .selectFrom("attachments")
    .select(["id", "hash"])
    .where("message", "in", [...messages.keys()])
    .execute();
  for (const { id } of rows) await closeAttachment(tx, id, { hash: null });
  await dropUnusedCaptions(tx, rows);
}
