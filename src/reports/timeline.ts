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
const TABLES = [
  ["messages", "at", RANKS.message],
  ["turns", "startedAt", RANKS.turn],
  ["bubbles", "createdAt", RANKS.bubble],
] as const;
const END: Position = [Number.MAX_SAFE_INTEGER, 0, 0];

function earlier(column: string, own: number, [at, rank, id]: Position): RawBuilder<SqlBool> {
  const idBelow = own === rank ? id : own < rank ? Number.MAX_SAFE_INTEGER : 0;
  return sql`(${sql.ref(column)} <= ${at} and (${sql.ref(column)} < ${at} or id < ${idBelow}))`;
}

const inOrder = (a: Position, b: Position): number => a[0] - b[0] || a[1] - b[1] || a[2] - b[2];
const newestFirst = (a: Entry, b: Entry): number => inOrder(b.position, a.position);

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

/** What a link names. A delivered bubble is in the timeline as its message. */
export interface Landmark {
  message?: number | undefined;
  bubble?: number | undefined;
  turn?: number | undefined;
}

/** Undefined if this conversation does not hold it, or no longer does. */
export async function positionOf(
  { db }: Moment,
  conversation: string,
  { message, bubble, turn }: Landmark,
): Promise<Position | undefined> {
  const messages = db.selectFrom("messages").select(["id", "at"]).where("conversation", "=", conversation);
  const said = message
    ? await messages.where("id", "=", message).executeTakeFirst()
    : bubble && (await messages.where("own", "=", sql.lit(1)).where("bubble", "=", bubble).executeTakeFirst());
  if (said) return [said.at, RANKS.message, said.id];
  if (bubble) {
    const bubbles = db.selectFrom("bubbles").select("createdAt");
    const found = await bubbles.where((eb) => eb.and({ conversation, id: bubble })).executeTakeFirst();
    return found && [found.createdAt, RANKS.bubble, bubble];
  }
  if (!turn) return undefined;
  const turns = db.selectFrom("turns").select("startedAt");
  const found = await turns.where((eb) => eb.and({ conversation, id: turn })).executeTakeFirst();
  return found && [found.startedAt, RANKS.turn, turn];
}

/** Where a page ends that shows up to `count` entries after `position`. Undefined if that is the latest page. */
export async function positionBeyond(
  { db }: Moment,
  conversation: string,
  position: Position,
  count: number,
): Promise<Position | undefined> {
  const later: Position[] = [];
  for (const [table, column, rank] of TABLES) {
    const rows = await db
      .selectFrom(table)
      .select(["id", sql.ref<number>(column).as("at")])
      .where("conversation", "=", conversation)
      .where(sql.ref(column), ">=", position[0])
      .where((eb) => eb.not(earlier(column, rank, position)))
      .$if(table === "bubbles", (query) => query.where(sql.ref("state"), "!=", "delivered"))
      .orderBy(sql.ref(column))
      .orderBy("id")
      .limit(count + 2)
      .execute();
    later.push(...rows.map(({ at, id }): Position => [at, rank, id]));
  }
  // The first of them is `position` itself.
  return later.sort(inOrder)[count + 1];
}
