import { randomUUID } from "node:crypto";
import type { SpeakerId } from "../inbox/segment.js";
import { statement } from "../store/statement.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { hasSpoken } from "./names.js";

/** Speakers with the same `person` are one. A speaker without a row is a person alone. */
export interface LinkRow {
  speaker: SpeakerId;
  person: string;
  at: number;
}

/** The model's guess, for the operator to act on. It changes nothing by itself. */
export interface SuggestionRow {
  speaker: SpeakerId;
  other: SpeakerId;
  at: number;
}

const linked = statement((db, { speaker }: { speaker: SpeakerId }) =>
  db
    .selectFrom("links as one")
    .innerJoin("links as other", "other.person", "one.person")
    .select("other.speaker")
    .where("one.speaker", "=", speaker),
);

/** All the speakers of a speaker's person, that one first. */
export async function speakersOf(session: Session, speaker: SpeakerId): Promise<SpeakerId[]> {
  return [...new Set([speaker, ...(await linked(session, { speaker })).map((row) => row.speaker)])];
}

const chatsOf = statement((db, { speaker }: { speaker: SpeakerId }) =>
  db.selectFrom("conversations").select("id").where("speaker", "=", speaker),
);

export async function privateChatsOf(session: Session, speakers: readonly SpeakerId[]): Promise<string[]> {
  const ids: string[] = [];
  for (const speaker of speakers) ids.push(...(await chatsOf(session, { speaker })).map(({ id }) => id));
  return ids;
}

/** Only proof or the operator may call this. It joins memories, and never ownership. */
export async function link(tx: Tx, one: SpeakerId, other: SpeakerId): Promise<void> {
  const person = randomUUID();
  for (const speaker of [...(await speakersOf(tx, one)), ...(await speakersOf(tx, other))]) {
    await tx.db
      .insertInto("links")
      .values({ speaker, person, at: tx.now })
      .onConflict((conflict) => conflict.column("speaker").doUpdateSet({ person }))
      .execute();
  }
  await tx.db.deleteFrom("linkSuggestions").where("speaker", "in", [one, other]).execute();
}

/** Makes a speaker a person alone again, if they had been linked by `by`. False if they had not. */
export async function unlink(tx: Tx, speaker: SpeakerId, by: number = tx.now): Promise<boolean> {
  const wasLinked = (await speakersOf(tx, speaker)).length > 1;
  await tx.db.deleteFrom("links").where("speaker", "=", speaker).where("at", "<=", by).execute();
  const chats = tx.db.selectFrom("conversations").select("id").where("speaker", "=", speaker);
  await tx.db
    .deleteFrom("linkCodes")
    .where((eb) => eb.or([eb("conversation", "in", chats), eb("claimedIn", "in", chats)]))
    .execute();
  if (wasLinked && by === tx.now) tx.journal({ unlinked: speaker, at: by });
  return wasLinked;
}

export async function suggestLink(tx: Tx, speaker: SpeakerId, other: SpeakerId): Promise<void> {
  if (other === speaker || !(await hasSpoken(tx, other))) return;
  await tx.db
    .insertInto("linkSuggestions")
    .values({ speaker, other, at: tx.now })
    .onConflict((conflict) => conflict.column("speaker").doUpdateSet({ other, at: tx.now }))
    .execute();
}

export interface Person {
  speakers: SpeakerId[];
  /** Latest first. */
  names: string[];
  lastSeenAt: number;
  /** Whom the persona takes them for. */
  suggested: SpeakerId | null;
}

/** For the operator: the people most lately seen. */
export async function listPeople(session: Session, limit: number): Promise<Person[]> {
  const { db } = session;
  const seen = await db
    .selectFrom("names")
    .select(({ fn }) => ["speaker", fn.max<number>("lastAt").as("lastSeenAt")])
    .groupBy("speaker")
    .orderBy("lastSeenAt", "desc")
    .limit(limit)
    .execute();
  const people: Person[] = [];
  for (const { speaker, lastSeenAt } of seen) {
    if (people.some(({ speakers }) => speakers.includes(speaker))) continue;
    const speakers = await speakersOf(session, speaker);
    const names = await db
      .selectFrom("names")
      .select("name")
      .where("speaker", "in", speakers)
      .orderBy("lastAt", "desc")
      .limit(20)
      .execute();
    const suggestion = await db
      .selectFrom("linkSuggestions")
      .select("other")
      .where("speaker", "in", speakers)
      .executeTakeFirst();
    people.push({
      speakers,
      lastSeenAt,
      names: [...new Set(names.map(({ name }) => name))],
      suggested: suggestion?.other ?? null,
    });
  }
  return people;
}
