import { type RawBuilder, type SqlBool, sql } from "kysely";
import type { Conversation } from "../chat/conversations.js";
import { hiddenPlaces } from "../chat/erasures.js";
import { type Outline, outlineOf } from "./explain.js";
import { messageViewer, type ToldBubble, type ToldMessage, viewBubble } from "./message-view.js";
import type { Moment } from "./reins.js";

/** A place in a timeline. Within one millisecond messages come first, then turns, then bubbles. */
export type Position = [at: number, rank: number, id: number];

export type Entry = { position: Position } & ({ message: ToldMessage } | { turn: Outline } | { bubble: ToldBubble });

const RANKS = { message: 0, turn: 1, bubble: 2 };
const END: Position = [Number.MAX_SAFE_INTEGER, 0, 0];

function earlier(column: string, own: number, [at, rank, id]: Position): RawBuilder<SqlBool> {
  const idBelow = own === rank ? id : own < rank ? Number.MAX_SAFE_INTEGER : 0;
  return sql`${sql.ref(column)} <= ${at} and (${sql.ref(column)} < ${at} or id < ${idBelow})`;
}

function newestFirst({ position: a }: Entry, { position: b }: Entry): number {
  return b[0] - a[0] || b[1] - a[1] || b[2] - a[2];
}

/** A conversation's messages, turns and undelivered bubbles as one list, newest first. */
export async function readTimeline(
  session: Moment,
  conversation: Conversation,
  personaName: string,
  { before = END, limit }: { before?: Position; limit: number },
): Promise<Entry[]> {
  const { db } = session;
  if ((await hiddenPlaces(session)).includes(conversation.id)) return [];
  const viewMessage = await messageViewer(session, conversation, personaName);
  const entries: Entry[] = [];
  const messages = await db
    .selectFrom("messages")
    .selectAll()
    .where("conversation", "=", conversation.id)
    .where(earlier("at", RANKS.message, before))
    .orderBy("at", "desc")
    .orderBy("id", "desc")
    .limit(limit)
    .execute();
  for (const it of messages) entries.push({ position: [it.at, RANKS.message, it.id], message: await viewMessage(it) });
  const turns = await db
    .selectFrom("turns")
    .selectAll()
    .where("conversation", "=", conversation.id)
    .where(earlier("startedAt", RANKS.turn, before))
    .orderBy("startedAt", "desc")
    .orderBy("id", "desc")
    .limit(limit)
    .execute();
  for (const it of turns)
    entries.push({ position: [it.startedAt, RANKS.turn, it.id], turn: await outlineOf(session, it) });

  // Nearly all bubbles are delivered, so without this bound the search for others would read every one.
  const from = entries.sort(newestFirst)[limit - 1]?.position[0] ?? 0;
  const bubbles = await db
    .selectFrom("bubbles")
    .selectAll()
    .where("conversation", "=", conversation.id)
    .where(earlier("createdAt", RANKS.bubble, before))
    .where("createdAt", ">=", from)
    .where("state", "!=", "delivered")
    .orderBy("createdAt", "desc")
    .orderBy("id", "desc")
    .limit(limit)
    .execute();
  for (const it of bubbles)
    entries.push({ position: [it.createdAt, RANKS.bubble, it.id], bubble: viewBubble(session, it) });
  return entries.sort(newestFirst).slice(0, limit);
}
