import { type SelectQueryBuilder, sql } from "kysely";
import type { Bubble } from "../outbox/bubbles.js";
import { BUBBLE_STATES, type BubbleState } from "../ports/connector.js";
import type { Db, Session, Tables } from "../store/store.js";

// No index covers `state`, since each reply would pay for it three times. Every state but `delivered` is rare, and has
// a partial index; `delivered` is what remains. A draft's bubbles are stored as cancelled, but were never on their way, so
// they are neither counted nor listed here.

function inState(db: Db, state: BubbleState): SelectQueryBuilder<Tables, "bubbles", object> {
  return db
    .selectFrom("bubbles")
    .where("state", "=", sql.lit(state))
    .$if(state === "cancelled", (query) => query.where("draft", "is", null))
    .$if(state === "pending" || state === "submitted", (query) => query.where("open", "=", sql.lit(1)));
}

export async function countByState({ db }: Session): Promise<Record<BubbleState, number>> {
  const count = db.fn.countAll<number>().as("count");
  const rare = BUBBLE_STATES.filter((state) => state !== "delivered");
  const { all, drafted, ...counts } = (await db
    .selectNoFrom([
      db.selectFrom("bubbles").select(count).as("all"),
      db
        .selectFrom("bubbles")
        .select(count)
        .where("state", "=", sql.lit("cancelled"))
        .where("draft", "is not", null)
        .as("drafted"),
      ...rare.map((state) => inState(db, state).select(count).as(state)),
    ])
    .executeTakeFirstOrThrow()) as Record<BubbleState | "all" | "drafted", number>;
  const delivered = rare.reduce((rest, state) => rest - counts[state], all - drafted);
  return Object.fromEntries(BUBBLE_STATES.map((state) => [state, counts[state] ?? delivered])) as typeof counts;
}

/** Newest first, from just below the id `before`. `title` is the conversation's. */
export function bubblesBefore(
  { db }: Session,
  state: BubbleState | "all",
  before: number | undefined,
  limit: number,
): Promise<(Bubble & { title: string | null })[]> {
  let query = db
    .selectFrom("bubbles")
    .innerJoin("conversations", "conversations.id", "bubbles.conversation")
    .selectAll("bubbles")
    .select("title")
    .where("draft", "is", null);
  if (before !== undefined) query = query.where("bubbles.id", "<", before);
  // The indexes of these three are not in the order of ids, and the planner would rather scan than sort.
  if (state === "pending" || state === "submitted" || state === "unknown")
    query = query.where("bubbles.id", "in", inState(db, state).select("id"));
  else if (state !== "all") query = query.where("state", "=", sql.lit(state));
  return query.orderBy("bubbles.id", "desc").limit(limit).execute();
}
