import { findConversation, updateConversation } from "../inbox/conversations.js";
import { findMessage } from "../inbox/messages.js";
import type { SpeakerId } from "../inbox/segment.js";
import { privateChatsOf, speakersOf, unlink } from "../people/people.js";
import { Refusal } from "../refusal.js";
import type { Tx } from "../store/transaction.js";
import { requestScrub } from "./chores.js";
import { ERASABLE, type Erasable, Erasure } from "./erase.js";
import { findRecord, sourcesOf } from "./records.js";
import { addTombstone, type Forgettable } from "./tombstones.js";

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
  if ("message" in target) await eraseOne(tx, erasure, target.message, false);
  return finish(tx, erasure);
}

/** What its sender withdraws is forgotten too. An unsent reply that answers other messages as well still goes out. */
export async function forgetWithdrawn(tx: Tx, message: number): Promise<void> {
  const erasure = new Erasure(tx);
  await eraseOne(tx, erasure, message, true);
  await finish(tx, erasure);
}

/** Does again, to a restored store, what the journal says was done at `at`. */
export async function forgetAgain(tx: Tx, what: Forgettable, at: number): Promise<void> {
  const erasure = new Erasure(tx);
  await erase(tx, erasure, what, at);
  await erasure.finish();
}

async function resolve(tx: Tx, target: Target): Promise<Forgettable[]> {
  if ("person" in target) return (await speakersOf(tx, target.person)).map((person) => ({ person }));
  if ("message" in target) return [];
  if ("conversation" in target) {
    if (!(await findConversation(tx, target.conversation)))
      throw new Refusal("There is no such conversation. Write it as in qq:group:500.");
    return [{ conversation: target.conversation }];
  }
  const record = await findRecord(tx, target.record);
  if (!record) throw new Refusal('There is no such record. "memory search" shows their ids.');
  const all: Forgettable[] = [{ record: record.id, createdAt: record.createdAt }];
  for (const { message } of target.withSources ? await sourcesOf(tx, { record: record.id }) : []) {
    const platformId = (await findMessage(tx, message))?.platformId;
    if (platformId) all.push({ conversation: record.conversation, message: platformId });
  }
  return all;
}

async function eraseOne(tx: Tx, erasure: Erasure, id: number, sparesUnsent: boolean): Promise<void> {
  const message = await findMessage(tx, id);
  if (!message) throw new Refusal('There is no such message. "memory search" shows their ids.');
  await erasure.eraseMessages(message.conversation, [message], { sparesUnsent });
  await leaveTombstone(tx, message);
}

async function leaveTombstone(tx: Tx, { conversation, platformId }: Erasable): Promise<void> {
  if (platformId === null) return;
  const what = { conversation, message: platformId };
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
  if ("record" in what) return eraseLineage(tx, erasure, what);
  if ("person" in what) return erasePerson(tx, erasure, what.person, at);
  if (!(await findConversation(tx, what.conversation))) return;
  if (!("message" in what)) return eraseConversation(tx, erasure, what.conversation, at);
  const messages = await storedBy(tx, at)
    .where("conversation", "=", what.conversation)
    .where("platformId", "=", what.message)
    .execute();
  await erasure.eraseMessages(what.conversation, messages);
}

const storedBy = ({ db }: Tx, at: number) =>
  db.selectFrom("messages").select(ERASABLE).where("storedAt", "<=", at).where("state", "!=", "recalled");

/** Its earlier versions go with it, or one of them would stand again. */
async function eraseLineage(
  tx: Tx,
  erasure: Erasure,
  { record, createdAt }: { record: number; createdAt: number },
): Promise<void> {
  if ((await findRecord(tx, record))?.createdAt !== createdAt) return;
  const earlier = await tx.db
    .selectFrom("records")
    .select(["id as record", "createdAt"])
    .where("supersededBy", "=", record)
    .execute();
  for (const it of earlier) await eraseLineage(tx, erasure, it);
  await erasure.eraseRecord(record, false);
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
    await updateConversation(tx, conversation, { title: null, quietAt: 0 });
}

async function erasePerson(tx: Tx, erasure: Erasure, speaker: SpeakerId, at: number): Promise<void> {
  const { db } = tx;
  for (const id of await privateChatsOf(tx, [speaker])) await eraseConversation(tx, erasure, id, at);
  const places = new Map<string, Erasable[]>();
  for (const message of await storedBy(tx, at).where("speaker", "=", speaker).execute()) {
    if (!places.get(message.conversation)?.push(message)) places.set(message.conversation, [message]);
  }
  for (const [id, messages] of places) await erasure.eraseMessages(id, messages);

  const sourced = db.selectFrom("recordSources").select("record").where("speaker", "=", speaker);
  const records = await db
    .selectFrom("records")
    .select("id")
    .where("createdAt", "<=", at)
    .where((eb) => eb.or([eb("subject", "=", speaker), eb("id", "in", sourced)]))
    .execute();
  for (const { id } of records) await erasure.eraseRecord(id, true);
  await db.deleteFrom("names").where("speaker", "=", speaker).where("lastAt", "<=", at).execute();
  await db
    .deleteFrom("linkSuggestions")
    .where((eb) => eb.or([eb("speaker", "=", speaker), eb("other", "=", speaker)]))
    .execute();
  if (at === tx.now) await unlink(tx, speaker);
}
