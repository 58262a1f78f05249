import { sql } from "kysely";
import type { SpeakerId } from "../base/segment.js";
import { type Message, segmentsOf, updateMessage } from "../chat/messages.js";
import { setLabels } from "../memory/changes.js";
import { reindexMessage } from "../memory/indexing.js";
import { concernsOf, type MemoryRecord, RECORD_COLUMNS } from "../memory/records.js";
import type { Tx } from "../store/transaction.js";
import { type Erasure, loseSource, markMessages, markRecord, type Stage } from "./erasure.js";
import { holdsId } from "./repeats.js";

// The first stages of an erasure: they mark all that a person said, or that a conversation holds.

const MESSAGES = { range: 4000, limit: 400 };
const RECORDS = 200;

function isWholesale({ people, conversations }: Erasure): boolean {
  return people.length + conversations.length > 0;
}

export const findMessages: Stage = async (tx, erasure) => {
  if (!isWholesale(erasure)) return "done";
  const { people, conversations, cursor, through } = erasure;
  const end = Math.min(cursor + MESSAGES.range, through.messages);
  const rows = await tx.db
    .selectFrom("messages")
    .selectAll()
    .where((eb) => eb.between("id", cursor + 1, end))
    // As one expression, so that the range of ids stays the only way into the table.
    .where((eb) =>
      eb.or([
        ...conversations.map((id) => eb(sql`"conversation" || ''`, "=", id)),
        ...people.flatMap((id) => [eb("speaker", "=", id), eb("segments", "like", `%"${id}"%`)]),
      ]),
    )
    .orderBy("id")
    .limit(MESSAGES.limit)
    .execute();
  const isTheirs = (it: Message): boolean => people.includes(it.speaker) || conversations.includes(it.conversation);
  await markMessages(tx, erasure, rows.filter(isTheirs));
  for (const message of rows) if (!isTheirs(message)) await dropMentions(tx, message, people);
  erasure.cursor = rows[MESSAGES.limit - 1]?.id ?? end;
  return erasure.cursor < through.messages ? "more" : "done";
};

/** Another's message stays, without the number and the name that a mention carries. */
async function dropMentions(tx: Tx, message: Message, people: readonly SpeakerId[]): Promise<void> {
  const segments = JSON.stringify(
    segmentsOf(message).map((it) =>
      it.kind === "mention" && people.includes(it.speaker) ? { kind: "text", text: "@…" } : it,
    ),
  );
  await updateMessage(tx, message.id, { segments });
  if (message.state !== "recalled") await reindexMessage(tx, { ...message, segments });
}

/** Those that no message leads to: their sources have expired, or they never had any. */
export const findRecords: Stage = async (tx, erasure) => {
  if (!isWholesale(erasure)) return "done";
  const { people, conversations, cursor, through } = erasure;
  const end = Math.min(cursor + RECORDS, through.records);
  const records = tx.db.selectFrom("records").select(RECORD_COLUMNS);
  for (const record of await records.where((eb) => eb.between("id", cursor + 1, end)).execute())
    if (conversations.includes(record.conversation) || people.includes(record.subject ?? ""))
      await markRecord(tx, erasure, record);
    else if (holdsId(record.about, people)) await dropConcern(tx, erasure, record);
  const sources = tx.db.selectFrom("recordSources").where((eb) => eb.between("record", cursor + 1, end));
  for (const speaker of people)
    for (const { record } of await sources.select("record").distinct().where("speaker", "=", speaker).execute())
      await loseSource(tx, erasure, record, speaker);
  erasure.cursor = end;
  return end < through.records ? "more" : "done";
};

/** What others said of a person stays, as their messages do, but no longer leads to that person. Another name for them goes. */
async function dropConcern(tx: Tx, erasure: Erasure, record: MemoryRecord): Promise<void> {
  const about = JSON.stringify(concernsOf(record).filter((speaker) => !erasure.people.includes(speaker)));
  await (record.document === "alias" ? markRecord(tx, erasure, record) : setLabels(tx, record, { about }));
}
