import type { SpeakerId } from "../base/segment.js";
import { t, UserError } from "../base/text.js";
import { findConversation, openConversation, updateConversation } from "../chat/conversations.js";
import { updateLife } from "../chat/life.js";
import { findMessage } from "../chat/messages.js";
import { privateChatsOf, speakersOf, unlink } from "../chat/people.js";
import { addTombstone } from "../chat/tombstones.js";
import { indexMessages } from "../memory/indexing.js";
import { requestScrub } from "../memory/maintenance.js";
import { findRecord, type MemoryRecord, sourcesOf } from "../memory/records.js";
import type { Forgettable, JournalEntry, Tx } from "../store/transaction.js";
import { ERASABLE, type Erasable, Erasure } from "./erase.js";
import { tableRules } from "./tables.js";

export interface Forgotten {
  messages: number;
  records: number;
}

export type Target =
  { person: SpeakerId } | { conversation: string } | { message: number } | { record: number; withSources?: boolean };

/** Forgets something now. A person is all of their linked speakers. */
export async function forget(tx: Tx, target: Target): Promise<Forgotten> {
  const erasure = new Erasure(tx);
  for (const what of await resolve(tx, target)) {
    tx.journal({ forget: what, at: tx.now });
    await erase(tx, erasure, what, tx.now);
  }
  if ("message" in target) await eraseOne(tx, erasure, target.message);
  return finish(tx, erasure);
}

/** What its sender withdraws is forgotten too. An unsent reply that answers other messages as well still goes out. */
export async function forgetWithdrawn(tx: Tx, message: number): Promise<void> {
  const erasure = new Erasure(tx, { isWithdrawal: true });
  await eraseOne(tx, erasure, message);
  await finish(tx, erasure);
}

/** Does again, to a restored store, what the journal says was done at `at`. */
export async function forgetAgain(tx: Tx, what: Forgettable, at: number): Promise<void> {
  const erasure = new Erasure(tx, { at });
  await erase(tx, erasure, what, at);
  await erasure.finish();
}

async function resolve(tx: Tx, target: Target): Promise<Forgettable[]> {
  if ("person" in target) return (await speakersOf(tx, target.person)).map((person) => ({ person }));
  if ("message" in target) return [];
  if ("conversation" in target) {
    if (!(await findConversation(tx, target.conversation)))
      throw new UserError(
        t(
          "没有这个对话。请写成 qq:group:500 这样的格式。",
          "There is no such conversation. Write it as in qq:group:500.",
        ),
      );
    return [{ conversation: target.conversation }];
  }
  const record = await findRecord(tx, target.record);
  if (!record)
    throw new UserError(
      t('没有这条记忆。编号可用 "memory search" 查看。', 'There is no such record. "memory search" shows their ids.'),
    );
  return lineageOf(tx, record, target.withSources ?? false);
}

/** Its earlier versions go with it, oldest first, or one of them would stand again. */
async function lineageOf(
  tx: Tx,
  { id, conversation, createdAt }: Pick<MemoryRecord, "id" | "conversation" | "createdAt">,
  withSources: boolean,
): Promise<Forgettable[]> {
  const all: Forgettable[] = [];
  const earlier = await tx.db
    .selectFrom("records")
    .select(["id", "conversation", "createdAt"])
    .where("supersededBy", "=", id)
    .execute();
  for (const record of earlier) all.push(...(await lineageOf(tx, record, withSources)));
  const sources: { conversation: string; message: string; sentAt: number }[] = [];
  for (const source of await sourcesOf(tx, { record: id })) {
    const message = await findMessage(tx, source.message);
    if (message?.platformId) sources.push({ conversation, message: message.platformId, sentAt: message.sentAt });
  }
  return [
    ...all,
    { record: id, createdAt, conversation, sources: sources.map(({ message }) => message) },
    ...(withSources ? sources : []),
  ];
}

async function eraseOne(tx: Tx, erasure: Erasure, id: number): Promise<void> {
  const message = await findMessage(tx, id);
  if (!message)
    throw new UserError(
      t('没有这条消息。编号可用 "memory search" 查看。', 'There is no such message. "memory search" shows their ids.'),
    );
  await erasure.eraseMessages(message.conversation, [message]);
  await leaveTombstone(tx, message);
}

async function leaveTombstone(tx: Tx, { conversation, platformId, sentAt }: Erasable): Promise<void> {
  if (platformId === null) return;
  const what = { conversation, message: platformId, sentAt };
  tx.journal({ forget: what, at: tx.now });
  await addTombstone(tx, what, tx.now);
}

async function finish(tx: Tx, erasure: Erasure): Promise<Forgotten> {
  await erasure.finish();
  // After a restore, a catch-up would bring back the persona's answers in a group, which no other tombstone covers.
  for (const message of erasure.messages.values())
    if (message.own && !message.conversation.includes(":private:")) await leaveTombstone(tx, message);
  await requestScrub(tx);
  return { messages: erasure.messages.size, records: erasure.records.size };
}

async function erase(tx: Tx, erasure: Erasure, what: Forgettable, at: number): Promise<void> {
  await addTombstone(tx, what, at);
  if ("record" in what) return eraseByName(tx, erasure, what);
  // Names, titles and the comments of requests go too, and those may be older than any message.
  if (!("message" in what)) erasure.reachBackTo(0);
  if ("person" in what) return erasePerson(tx, erasure, what.person, at);
  if (!(await findConversation(tx, what.conversation))) return;
  if (!("message" in what)) return eraseConversation(tx, erasure, what.conversation, at);
  const messages = await storedBy(tx, at)
    .where("conversation", "=", what.conversation)
    .where("platformId", "=", what.message)
    .where("sentAt", "=", what.sentAt)
    .execute();
  await erasure.eraseMessages(what.conversation, messages);
}

const storedBy = ({ db }: Tx, at: number) =>
  db.selectFrom("messages").select(ERASABLE).where("storedAt", "<=", at).where("state", "!=", "recalled");

/** Its sources stay, but are never consolidated again, or it would be learned anew. */
async function eraseByName(
  tx: Tx,
  erasure: Erasure,
  { record, createdAt, conversation, sources }: Extract<Forgettable, { record: number }>,
): Promise<void> {
  for (const platformId of sources) {
    await tx.db
      .updateTable("messages")
      .set({ digest: "skipped" })
      .where((eb) => eb.and({ conversation, platformId }))
      .execute();
  }
  if ((await findRecord(tx, record))?.createdAt === createdAt) await erasure.eraseRecord(record, false);
}

async function eraseConversation(tx: Tx, erasure: Erasure, id: string, at: number): Promise<void> {
  const messages = await storedBy(tx, at).where("conversation", "=", id).execute();
  const later = await tx.db
    .selectFrom("messages")
    .select("id")
    .where("conversation", "=", id)
    .where("storedAt", ">", at)
    .limit(1)
    .execute();
  // A backup that was made after the forgetting has only newer talk, which stays.
  if (messages.length > 0 || later.length === 0) await erasure.eraseMessages(id, messages, { isWhole: true });
  const records = await tx.db
    .selectFrom("records")
    .select("id")
    .where("conversation", "=", id)
    .where("createdAt", "<=", at)
    .execute();
  for (const record of records) await erasure.eraseRecord(record.id, false);
  await tx.db.deleteFrom("names").where("conversation", "=", id).where("lastAt", "<=", at).execute();
  const conversation = await findConversation(tx, id);
  if (conversation?.kind === "private" && later.length === 0)
    await updateConversation(tx, conversation, { title: null, quietAt: 0, visitFrom: null, visitTurns: 0 });
}

async function erasePerson(tx: Tx, erasure: Erasure, speaker: SpeakerId, at: number): Promise<void> {
  const { db } = tx;
  erasure.people.add(speaker);
  // Once the index is up to date, their names say where they have spoken, so nothing need scan the whole store.
  while (await indexMessages(tx, 1000));
  for (const id of await privateChatsOf(tx, [speaker])) await eraseConversation(tx, erasure, id, at);
  for (const { conversation } of await db
    .selectFrom("names")
    .select("conversation")
    .distinct()
    .where("speaker", "=", speaker)
    .execute()) {
    await erasure.eraseMessages(
      conversation,
      await storedBy(tx, at).where("conversation", "=", conversation).where("speaker", "=", speaker).execute(),
    );
    // These rest on messages that have expired.
    const sourced = db
      .selectFrom("records")
      .innerJoin("recordSources", "record", "id")
      .select("id")
      .distinct()
      .where("conversation", "=", conversation)
      .where("speaker", "=", speaker);
    for (const { id } of await sourced.where("createdAt", "<=", at).execute()) await erasure.loseSource(id, speaker);
  }
  const about = await db
    .selectFrom("records")
    .select("id")
    .where("subject", "=", speaker)
    .where("createdAt", "<=", at)
    .execute();
  for (const { id } of about) await erasure.eraseRecord(id, true);
  await db.deleteFrom("names").where("speaker", "=", speaker).where("lastAt", "<=", at).execute();
  await db
    .deleteFrom("linkSuggestions")
    .where((eb) => eb.or([eb("speaker", "=", speaker), eb("other", "=", speaker)]))
    .execute();
  if (at === tx.now) await unlink(tx, speaker);
}

/** Makes a backup safe to run: the world has moved on since, and nothing in it may be answered or sent again. */
export async function adoptRestored(tx: Tx, journal: readonly JournalEntry[]): Promise<void> {
  for (const { restore } of tableRules(tx)) if (restore !== "kept") await restore(tx);
  for (const entry of journal) await replay(tx, entry);
}

async function replay(tx: Tx, entry: JournalEntry): Promise<void> {
  if ("forget" in entry) return forgetAgain(tx, entry.forget, entry.at);
  if ("muted" in entry) return updateLife(tx, { muted: entry.muted ? 1 : 0 });
  if ("unlinked" in entry) return void (await unlink(tx, entry.unlinked, entry.at));
  const conversation = await openConversation(tx, entry.connector, { kind: "private", peer: entry.peer });
  await updateConversation(tx, conversation, { optedOut: entry.optedOut ? 1 : 0 });
}
