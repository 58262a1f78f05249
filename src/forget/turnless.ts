import { sql } from "kysely";
import { DAY } from "../base/clock.js";
import { wordsOf } from "../base/segment.js";
import { findMessage, type Message, segmentsOf, updateMessage } from "../chat/messages.js";
import { addTombstones } from "../chat/tombstones.js";
import { textOfMessage } from "../memory/lexical.js";
import { answersOf, type Bubble } from "../outbox/bubbles.js";
import type { Tombstone } from "../store/journal.js";
import { statement } from "../store/statement.js";
import { messageKey, recordKey } from "../store/store.js";
import { eraseBubbles } from "./bubbles.js";
import { firstMarked, idsOf, markMessages, type Stage, takes, whichMarked } from "./erasure.js";
import { holdsId, piecesOf, repeats } from "./repeats.js";

const NOTICES = 200;

/** No turn chose an alert or the answer to a command, but they may name a person, list a record or answer a message. */
export const traceNotices: Stage = async (tx, erasure) => {
  const { people, conversations, cursor, through } = erasure;
  const isAnywhere = people.length + conversations.length + (await firstMarked(tx, erasure, "records", 1)).length > 0;
  const [firstId] = isAnywhere ? [] : await firstMarked(tx, erasure, "messages", 1);
  const first = firstId === undefined ? undefined : await findMessage(tx, firstId);
  if (!isAnywhere && !first) return "done";
  const notices = await tx.db
    .selectFrom("bubbles")
    .selectAll()
    .where("turn", "is", null)
    // If only messages go, only their answers can, and those are close by.
    .$if(!isAnywhere, (query) =>
      query.where("conversation", "in", erasure.places).where("createdAt", ">", (first?.storedAt ?? 0) - DAY),
    )
    .where((eb) => eb.between("id", cursor + 1, through.bubbles))
    .orderBy("id")
    .limit(NOTICES)
    .execute();
  const listedIn = (text: string): number[] =>
    [...text.matchAll(/^r(\d{1,15}) /gm)].map(([, id]) => recordKey(Number(id)));
  const keysOf = (notice: Bubble): number[] => [
    ...listedIn(notice.text),
    ...answersOf(notice).map(({ message }) => messageKey(message)),
  ];
  const marked = await whichMarked(tx, erasure, notices.flatMap(keysOf));
  const isErased = (notice: Bubble): boolean =>
    conversations.includes(notice.conversation) ||
    holdsId(notice.text, idsOf(erasure)) ||
    answersOf(notice).some((answered) => takes(erasure, notice.conversation, answered)) ||
    keysOf(notice).some((key) => marked.has(key));
  const tombstones: Tombstone[] = [];
  await eraseBubbles(tx, erasure, notices.filter(isErased), tombstones);
  await addTombstones(tx, tombstones);
  erasure.cursor = notices.at(-1)?.id ?? cursor;
  return notices.length < NOTICES ? "done" : "more";
};

const LINES = 100;

/** How far back a line without a turn is taken to have been answering. */
const EARSHOT = 20;

const before = statement((db, { conversation, at, id }: Pick<Message, "conversation" | "at" | "id">) =>
  db
    .selectFrom("messages")
    .select(["id", "segments"])
    .where("conversation", "=", conversation)
    .where(({ eb, refTuple, tuple }) => eb(refTuple("at", "id"), "<", tuple(at, id)))
    .orderBy("at", "desc")
    .orderBy("id", "desc")
    .limit(sql.lit(EARSHOT)),
);

/** A line of the persona's that was imported, caught up or typed by hand has no turn. It goes if it repeats what came just before. */
export const traceLines: Stage = async (tx, erasure) => {
  const [first] = erasure.cursor > 0 ? [erasure.cursor] : await firstMarked(tx, erasure, "messages", 1);
  if (first === undefined) return "done";
  const lines = await tx.db
    .selectFrom("messages")
    .selectAll()
    .where("conversation", "in", erasure.places)
    .where("own", "=", sql.lit(1))
    .where("bubble", "is", null)
    .where("id", ">", first)
    .orderBy("id")
    .limit(LINES)
    .execute();
  for (const line of lines.filter(({ state }) => state === "context")) {
    const earlier = await before(tx, { conversation: line.conversation, at: line.at, id: line.id });
    const marked = await whichMarked(
      tx,
      erasure,
      earlier.map(({ id }) => messageKey(id)),
    );
    const texts = earlier.filter(({ id }) => marked.has(messageKey(id))).map((it) => wordsOf(segmentsOf(it)));
    if (!repeats(textOfMessage(line), [new Set(texts.flatMap(piecesOf))])) continue;
    await updateMessage(tx, line.id, { state: "recalled" });
    await markMessages(tx, erasure, [line]);
  }
  erasure.cursor = lines.at(-1)?.id ?? first;
  return lines.length < LINES ? "done" : "more";
};
