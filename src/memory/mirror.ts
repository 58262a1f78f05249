import { printable } from "../base/quoting.js";
import { findConversation } from "../chat/conversations.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { authorRecord, correct, isWorded, type Revision, retireRecord, revised } from "./authoring.js";
import {
  findRecord,
  type LogRow,
  latestOf,
  type MemoryRecord,
  type MirrorRow,
  type NewRecord,
  recordsIn,
} from "./records.js";

/** What the operator did to a copy of one conversation's records. */
export type Edit =
  /** `was` is the id that the entry carried, as when it is moved from another file. */
  | { add: Omit<NewRecord, "conversation">; was: number | null; details: Revision | undefined }
  | { change: number; to: Revision }
  | { remove: number };

/** Safe to repeat. An id that belongs elsewhere changes nothing there, and one that was forgotten brings nothing back. */
export async function applyEdits(tx: Tx, conversation: string, edits: readonly Edit[]): Promise<void> {
  for (const edit of edits) {
    if ("add" in edit) {
      await place(tx, { ...edit.add, conversation }, edit.was, edit.details);
      continue;
    }
    const record = await findRecord(tx, "change" in edit ? edit.change : edit.remove);
    if (record?.conversation === conversation)
      await ("change" in edit ? correct(tx, record, edit.to) : retireRecord(tx, record));
  }
}

async function place(tx: Tx, entry: NewRecord, was: number | null, details: Revision = {}): Promise<void> {
  const carried = was === null ? null : await findRecord(tx, was);
  if (carried === undefined) return;
  let record = carried?.conversation === entry.conversation ? await latestOf(tx, carried) : undefined;
  if (!carried || record?.state !== "active") {
    const fresh = { text: entry.text, title: entry.title ?? null, validFrom: null, validTo: null };
    record = await authorRecord(tx, { ...entry, ...revised(tx, fresh, details) });
  } else {
    // A copy holds everything on one line, and only what is printable.
    const flat = (words: string): string => printable(words.replace(/\s+/g, " ")).replace(/ +/g, " ").trim();
    const copied = { ...carried, text: flat(carried.text), title: carried.title && flat(carried.title) };
    const revision = { ...details, text: entry.text };
    if (!isWorded(copied, revised(tx, copied, revision))) ({ record } = await correct(tx, record, revision));
  }
  await tx.db.updateTable("records").set({ vaultFile: entry.vaultFile }).where("id", "=", record.id).execute();
}

export function listMirrors(
  { db }: Session,
  where: { stale: true } | { after: string },
  limit: number,
): Promise<MirrorRow[]> {
  const rows = db.selectFrom("mirrors").selectAll().orderBy("conversation").limit(limit);
  return ("stale" in where ? rows.where("stale", "=", 1) : rows.where("conversation", ">", where.after)).execute();
}

/** The ids of the records that were last written to each file. */
export async function mirroredFiles({ db }: Session, conversation: string): Promise<Record<string, number[]>> {
  const row = await db
    .selectFrom("mirrors")
    .select("files")
    .where("conversation", "=", conversation)
    .executeTakeFirst();
  return JSON.parse(row?.files ?? "{}");
}

/** Those of forgotten people's chats, which alone have no log. Their folders must be gone first. */
export async function dropLostMirrors({ db }: Tx, conversation?: string): Promise<void> {
  await db
    .deleteFrom("mirrors")
    .where(({ not, exists, selectFrom }) =>
      not(exists(selectFrom("memoryLog").select("id").whereRef("memoryLog.conversation", "=", "mirrors.conversation"))),
    )
    .$if(conversation !== undefined, (query) => query.where("conversation", "=", conversation as string))
    .execute();
}

export interface Contents {
  title: string | null;
  records: MemoryRecord[];
  /** Newest first. */
  log: LogRow[];
}

export async function contentsOf(tx: Tx, conversation: string): Promise<Contents> {
  const log = await tx.db
    .selectFrom("memoryLog")
    .selectAll()
    .where("conversation", "=", conversation)
    .orderBy("id", "desc")
    .limit(500)
    .execute();
  return {
    log,
    title: (await findConversation(tx, conversation))?.title ?? null,
    records: await recordsIn(tx, conversation),
  };
}

export async function markMirrored({ db }: Tx, conversation: string, files: Record<string, number[]>): Promise<void> {
  await db
    .updateTable("mirrors")
    .set({ stale: 0, files: JSON.stringify(files) })
    .where("conversation", "=", conversation)
    .execute();
}

/** For when the copies outside the store are gone, or are not those that it wrote. */
export async function forgetMirrors(tx: Tx): Promise<void> {
  await dropLostMirrors(tx);
  await tx.db.updateTable("mirrors").set({ stale: 1, files: "{}" }).execute();
}
