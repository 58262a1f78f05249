import { sql } from "kysely";
import { DAY, FOREVER } from "../base/clock.js";
import type { SpeakerId } from "../base/segment.js";
import { findConversation, updateConversation } from "../chat/conversations.js";
import { findMessage, type Message, messagesWithPlatformId, updateMessage } from "../chat/messages.js";
import { unlink } from "../chat/people.js";
import { scheduleOf, updateSchedule, withoutKinds } from "../chat/schedule.js";
import { addTombstones, wordsHash } from "../chat/tombstones.js";
import { abandonTurn, currentTurn } from "../chat/turns.js";
import { findRecord } from "../memory/records.js";
import type { Bubble } from "../outbox/bubbles.js";
import type { Forgettable, Tombstone } from "../store/journal.js";
import type { Tx } from "../store/transaction.js";
import { bubblesBehind, eraseBubbles } from "./bubbles.js";
import { addPlace, type Erasure, markMessages, markRecord, markTurn } from "./erasure.js";
import { piecesOf } from "./repeats.js";
import { applyRules } from "./tables.js";

/** Enough of the newest messages to tell the platforms' time. */
const NEWEST = 200;

/** Opens an erasure. It covers what is stored by its ids, and so whatever the clock says. */
export async function openErasure(
  tx: Tx,
  more: Partial<Pick<Erasure, "isWithdrawal" | "answer">> = {},
): Promise<Erasure> {
  const { db, now } = tx;
  const through = { messages: 0, records: 0, turns: 0, bubbles: 0 };
  for (const table of ["messages", "records", "turns", "bubbles"] as const)
    through[table] =
      (await db.selectFrom(table).select("id").orderBy("id", "desc").limit(1).executeTakeFirst())?.id ?? 0;
  const newest = await db
    .selectFrom("messages")
    .select(["sentAt", "storedAt"])
    .where("own", "=", 0)
    .where("event", "=", 0)
    .orderBy("id", "desc")
    .limit(NEWEST)
    .execute();
  // The persona's own lines have our clock, and an imported date may be far ahead.
  const heard = Math.max(0, ...newest.map(({ sentAt, storedAt }) => Math.min(sentAt, storedAt + DAY)));
  const { id } = await db
    .insertInto("erasures")
    .values({ dueAt: now, state: "" })
    .returning("id")
    .executeTakeFirstOrThrow();
  return {
    ...{ id, through, at: Math.max(now, heard), heardAt: Math.min(now, heard), removeAt: 0, isWithdrawal: false },
    ...{ people: [], conversations: [], authors: [], places: [], hidden: [], carried: {} },
    ...{ stage: 0, cursor: 0, messages: 0, records: 0, ...more },
  };
}

/** Gives an erasure something to forget, and does at once what needs no search. The caller leaves its tombstone. */
export async function aimAt(tx: Tx, erasure: Erasure, what: Forgettable): Promise<void> {
  if ("person" in what) return aimAtPerson(tx, erasure, what.person);
  if ("record" in what) return aimAtRecord(tx, erasure, what);
  const { conversation } = what;
  if ("words" in what) {
    const twins = tx.db
      .selectFrom("bubbles")
      .selectAll()
      .where((eb) => eb.and({ conversation, createdAt: what.createdAt }));
    return aimAtBubbles(
      tx,
      erasure,
      (await twins.execute()).filter(({ text }) => text && wordsHash(text) === what.words),
    );
  }
  if (!("message" in what)) return aimAtConversation(tx, erasure, conversation);
  for (const { id, sentAt, state } of await messagesWithPlatformId(tx, { conversation, platformId: what.message })) {
    const message = state !== "recalled" && sentAt === (what.sentAt ?? sentAt) && (await findMessage(tx, id));
    if (message) await aimAtMessage(tx, erasure, message);
  }
}

export async function aimAtMessage(tx: Tx, erasure: Erasure, message: Message): Promise<void> {
  await updateMessage(tx, message.id, { state: "recalled" });
  await markMessages(tx, erasure, [message]);
  if (message.own) await aimAtBubbles(tx, erasure, await bubblesBehind(tx, message));
}

/** The turn that chose the words holds them too, and later turns were shown them as its own until they were delivered. */
async function aimAtBubbles(tx: Tx, erasure: Erasure, bubbles: readonly Bubble[]): Promise<void> {
  const tombstones: Tombstone[] = [];
  await eraseBubbles(tx, erasure, bubbles, tombstones);
  await addTombstones(tx, tombstones);
  for (const { turn, text } of bubbles) {
    if (turn === null) continue;
    erasure.authors.push(turn);
    await markTurn(tx, erasure, turn, piecesOf(text));
  }
}

/** Its sources stay, but are never consolidated again, or it would be learned anew. */
async function aimAtRecord(
  tx: Tx,
  erasure: Erasure,
  { record: id, createdAt, conversation, sources }: Extract<Forgettable, { record: number }>,
): Promise<void> {
  const skip = tx.db.updateTable("messages").set({ digest: "skipped" });
  for (const platformId of sources) await skip.where((eb) => eb.and({ conversation, platformId })).execute();
  const record = await findRecord(tx, id);
  if (record?.createdAt !== createdAt) return;
  await markRecord(tx, erasure, record);
  // A turn that jotted it down holds its words.
  const sourced = tx.db
    .selectFrom("recordSources")
    .innerJoin("messages", "messages.id", "message")
    .where("record", "=", id);
  if (record.document === "observation" || record.document === "alias")
    for (const { turn } of await sourced.select("turn").distinct().execute())
      if (turn !== null) erasure.authors.push(turn);
}

async function aimAtConversation(tx: Tx, erasure: Erasure, id: string): Promise<void> {
  const conversation = await findConversation(tx, id);
  if (!conversation || erasure.conversations.includes(id)) return;
  erasure.conversations.push(id);
  addPlace(erasure, id);
  await hidePending(tx).where("conversation", "=", id).execute();
  const turn = await currentTurn(tx, conversation);
  if (turn) await abandonTurn(tx, turn);
  const triggers = withoutKinds(scheduleOf(conversation).triggers, [
    { kind: "check" },
    { kind: "poke" },
    { kind: "chatter" },
  ]);
  await updateSchedule(tx, conversation, { triggers, retrieve: undefined });
  if (conversation.kind === "private")
    await updateConversation(tx, conversation, { title: null, quietAt: 0, visitFrom: null });
  await applyRules(tx, { conversations: [id] });
}

async function aimAtPerson(tx: Tx, erasure: Erasure, speaker: SpeakerId): Promise<void> {
  const { db } = tx;
  erasure.people.push(speaker);
  const unindexed = db.selectFrom("messages").where("id", ">", db.selectFrom("life").select("indexedThrough"));
  for (const table of [db.selectFrom("names"), unindexed] as (typeof unindexed)[])
    for (const { conversation } of await table
      .select("conversation")
      .distinct()
      .where("speaker", "=", speaker)
      .execute())
      addPlace(erasure, conversation);
  await hidePending(tx).where("speaker", "=", speaker).execute();
  for (const id of await chatsWith(tx, [speaker])) await aimAtConversation(tx, erasure, id);
  await unlink(tx, speaker, FOREVER);
  await applyRules(tx, { people: [speaker] });
}

const hidePending = ({ db }: Tx) =>
  db.updateTable("messages").set({ state: "recalled" }).where("state", "=", sql.lit("pending"));

/** People's private chats, even those that the platform has only told of and that hold no message of theirs. */
export async function chatsWith({ db }: Tx, people: readonly SpeakerId[]): Promise<string[]> {
  const chats = await db
    .selectFrom("conversations")
    .leftJoin("connectors", "connectors.id", "connector")
    .select(["conversations.id", "speaker", "peer", "account"])
    .where("kind", "=", "private")
    .where((eb) => eb.or([eb("speaker", "in", people), eb("speaker", "is", null)]))
    .execute();
  return chats
    .filter(({ speaker, peer, account }) => speaker ?? people.includes(`${account?.split(":")[0]}:${peer}`))
    .map(({ id }) => id);
}
