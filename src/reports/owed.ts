import { sql } from "kysely";
import { DAY } from "../base/clock.js";
import type { SpeakerId } from "../base/segment.js";
import { readFault, type WithFault } from "../base/text.js";
import type { GapRow } from "../chat/connectors.js";
import type { Turn } from "../chat/turns.js";
import type { Session } from "../store/store.js";
import type { WaitReason } from "../store/work.js";

// What the persona has left undone, a page at a time. Each `title` is that of the row's conversation.

export interface Titled {
  title: string | null;
}

export interface PendingConversation extends Titled {
  conversation: string;
  connector: string;
  /** Who has waited longest there. */
  speaker: SpeakerId;
  messages: number;
  /** When the first of them was stored. */
  since: number;
  turn: number | null;
  turnState: Turn["state"] | null;
  dueAt: number | null;
  waitingFor: WaitReason | null;
}

const PENDING = sql.lit("pending" as const);
const FAILED = sql.lit("failed" as const);

/** Conversations with pending messages, the longest waiting first. */
export function pendingConversations({ db }: Session, offset: number, limit: number): Promise<PendingConversation[]> {
  const page = db
    .selectFrom("messages")
    .select(({ fn }) => ["conversation", fn.countAll<number>().as("messages"), fn.min("id").as("first")])
    .where("state", "=", PENDING)
    .groupBy("conversation")
    .orderBy("first")
    .limit(limit)
    .offset(offset);
  return db
    .selectFrom(page.as("page"))
    .innerJoin("messages", "messages.id", "page.first")
    .innerJoin("conversations", "conversations.id", "page.conversation")
    .leftJoin("turns", "turns.id", "conversations.turn")
    .leftJoin("work", (join) => join.on("work.kind", "=", "decide").onRef("work.key", "=", "page.conversation"))
    .select(["page.conversation", "page.messages", "storedAt as since", "title", "connector", "conversations.turn"])
    .select(["messages.speaker", "turns.state as turnState", "dueAt", "waitingFor"])
    .orderBy("page.first")
    .execute();
}

/** `failedRuns` are consolidations that a problem has paused. */
export async function countOwed({ db }: Session): Promise<Record<"pending" | "failedTurns" | "failedRuns", number>> {
  const count = db.fn.countAll<number>().as("count");
  return db
    .selectNoFrom([
      db.selectFrom("messages").select(count).where("state", "=", PENDING).as("pending"),
      db.selectFrom("turns").select(count).where("state", "=", FAILED).as("failedTurns"),
      db
        .selectFrom("runs")
        .select(count)
        .where("state", "=", "paused")
        .where("problem", "is not", null)
        .as("failedRuns"),
    ])
    .$narrowType<Record<"pending" | "failedTurns" | "failedRuns", number>>()
    .executeTakeFirstOrThrow();
}

/** Oldest first, from just above the id `after`. */
export async function failedTurnsAfter(
  { db }: Session,
  after: number,
  limit: number,
): Promise<WithFault<Pick<Turn, "id" | "conversation" | "startedAt" | "problem" | "fix"> & Titled>[]> {
  const rows = await db
    .selectFrom("turns")
    .innerJoin("conversations", "conversations.id", "turns.conversation")
    .select(["turns.id", "conversation", "startedAt", "problem", "fix", "title"])
    .where("state", "=", FAILED)
    .where("turns.id", ">", after)
    .orderBy("turns.id")
    .limit(limit)
    .execute();
  return rows.map(readFault);
}

export interface LateConversation {
  conversation: string;
  messages: number;
  /** When the last of them was sent. */
  sentAt: number;
}

/** Conversations in which, this last week, messages came too late to be answered. Newest first. */
export function lateConversations(
  { db }: Session,
  now: number,
  offset: number,
  limit: number,
): Promise<(LateConversation & Titled)[]> {
  return db
    .selectFrom("messages")
    .innerJoin("conversations", "conversations.id", "messages.conversation")
    .select(({ fn }) => ["conversation", "title", fn.countAll<number>().as("messages"), fn.max("sentAt").as("sentAt")])
    .where("late", "=", sql.lit(1))
    .where("storedAt", ">", now - 7 * DAY)
    .where("state", "=", "context")
    .groupBy(["conversation", "title"])
    .orderBy(({ fn }) => fn.max("sentAt"), "desc")
    .orderBy("conversation")
    .limit(limit)
    .offset(offset)
    .execute();
}

/** Newest first. */
export function listGaps({ db }: Session, offset: number, limit: number): Promise<(GapRow & Titled)[]> {
  return db
    .selectFrom("gaps")
    .leftJoin("conversations", "conversations.id", "gaps.conversation")
    .selectAll("gaps")
    .select("title")
    .orderBy("to", "desc")
    .orderBy("conversation")
    .limit(limit)
    .offset(offset)
    .execute();
}
