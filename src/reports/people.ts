import type { SpeakerId } from "../base/segment.js";
import { namesAnywhere } from "../chat/names.js";
import { type SuggestionRow, speakersOf } from "../chat/people.js";
import { statement } from "../store/statement.js";
import type { Session } from "../store/store.js";

// What the operator sees of people. Names cross conversations here, so nothing in this file may feed a prompt.

export interface NameUse {
  conversation: string;
  name: string;
  speaker: SpeakerId;
  firstAt: number;
  lastAt: number;
}

/** Each name that a person has gone by in each conversation, latest first. */
export async function namesOverTime(
  session: Session,
  speaker: SpeakerId,
  offset: number,
  limit: number,
): Promise<NameUse[]> {
  return session.db
    .selectFrom("names")
    .selectAll()
    .where("speaker", "in", await speakersOf(session, speaker))
    .orderBy("lastAt", "desc")
    .orderBy("conversation")
    .orderBy("name")
    .limit(limit)
    .offset(offset)
    .execute();
}

/** Where a person has spoken, latest first. */
export async function chatsOfPerson(
  session: Session,
  speaker: SpeakerId,
  offset: number,
  limit: number,
): Promise<{ conversation: string; lastAt: number }[]> {
  return session.db
    .selectFrom("names")
    .select(({ fn }) => ["conversation", fn.max<number>("lastAt").as("lastAt")])
    .where("speaker", "in", await speakersOf(session, speaker))
    .groupBy("conversation")
    .orderBy("lastAt", "desc")
    .orderBy("conversation")
    .limit(limit)
    .offset(offset)
    .execute();
}

export function listSuggestions({ db }: Session, after: SpeakerId, limit: number): Promise<SuggestionRow[]> {
  return db
    .selectFrom("linkSuggestions")
    .selectAll()
    .where("speaker", ">", after)
    .orderBy("speaker")
    .limit(limit)
    .execute();
}

/** The name under which a speaker was last seen, wherever that was. */
export async function latestNameOf(session: Session, speaker: SpeakerId | null): Promise<string | null> {
  return speaker === null ? null : ((await namesAnywhere(session, { speaker }))[0]?.name ?? null);
}

const titleOf = statement((db, { id }: { id: string }) =>
  db.selectFrom("conversations").select("title").where("id", "=", id),
);

export async function placeNameOf(session: Session, id: string): Promise<string | null> {
  return (await titleOf(session, { id }))[0]?.title ?? null;
}

/** Gives each row its conversation's title as `place`, and as `who` the name of the speaker that it concerns. */
export async function labelled<Row extends { conversation: string }>(
  session: Session,
  rows: readonly Row[],
  speakerOf: (row: Row) => SpeakerId | null = () => null,
): Promise<(Row & { place: string | null; who: string | null })[]> {
  const all = [];
  for (const row of rows)
    all.push({
      ...row,
      place: await placeNameOf(session, row.conversation),
      who: await latestNameOf(session, speakerOf(row)),
    });
  return all;
}
