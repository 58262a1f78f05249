import { type AliasableExpression, type Expression, type ExpressionBuilder, type SqlBool, sql } from "kysely";
import type { Session, Tables, WorkKind } from "../store/store.js";
import type { WaitReason, WorkRow } from "../store/work.js";

/** `waiting` is for a reason and `timer` only for a time. `failed` threw, and is tried again at its due time. */
export const WORK_STATES = ["due", "running", "waiting", "timer", "failed"] as const;
export type WorkState = (typeof WORK_STATES)[number];

type Work = ExpressionBuilder<Tables, "work">;

function stateOf(eb: Work, now: number): AliasableExpression<WorkState> {
  return eb
    .case()
    .when("leaseUntil", ">", now)
    .then(sql.lit("running" as const))
    .when("waitingFor", "=", "error")
    .then(sql.lit("failed" as const))
    .when("dueAt", "<=", now)
    .then(sql.lit("due" as const))
    .when("waitingFor", "is not", null)
    .then(sql.lit("waiting" as const))
    .else(sql.lit("timer" as const))
    .end();
}

/** A row stays after its work is done. */
function isOwed(eb: Work): Expression<SqlBool> {
  return eb.or([eb("dueAt", "is not", null), eb("waitingFor", "is not", null)]);
}

export interface Depth extends Record<WorkState, number> {
  kind: WorkKind;
  obstacles: Partial<Record<WaitReason, number>>;
  /** When the work that has been due longest fell due. */
  dueSince: number | null;
}

const ALWAYS_SHOWN: readonly WorkKind[] = ["decide", "consolidate", "outbox"];

/** The three main kinds, and any other with something owed. */
export async function workDepths({ db }: Session, now: number): Promise<Depth[]> {
  const groups = await db
    .selectFrom((eb) =>
      eb
        .selectFrom("work")
        .select((eb) => ["kind", "waitingFor", "dueAt", stateOf(eb, now).as("state")])
        .where(isOwed)
        .as("owed"),
    )
    .select(["kind", "state", "waitingFor"])
    .select(({ fn }) => [fn.countAll<number>().as("count"), fn.min("dueAt").as("first")])
    .groupBy(["kind", "state", "waitingFor"])
    .orderBy("kind")
    .execute();
  return [...new Set([...ALWAYS_SHOWN, ...groups.map(({ kind }) => kind)])].map((kind) => {
    const depth: Depth = { kind, due: 0, running: 0, waiting: 0, timer: 0, failed: 0, obstacles: {}, dueSince: null };
    for (const { state, waitingFor, count, first } of groups.filter((group) => group.kind === kind)) {
      depth[state] += count;
      if (state === "waiting" && waitingFor) depth.obstacles[waitingFor] = count;
      if (state === "due") depth.dueSince = Math.min(depth.dueSince ?? now, first ?? now);
    }
    return depth;
  });
}

export interface ListedWork extends Pick<WorkRow, "kind" | "key" | "dueAt" | "waitingFor"> {
  /** These are null unless the key is a conversation. */
  title: string | null;
  agenda: string | null;
}

/** Soonest first. A `timer` here is anything with a time ahead, such as a wait that will end by itself. */
export function listWork(
  { db }: Session,
  now: number,
  state: WorkState,
  offset: number,
  limit: number,
): Promise<ListedWork[]> {
  return db
    .selectFrom((eb) =>
      eb
        .selectFrom("work")
        .selectAll()
        .where(isOwed)
        .where((eb) => (state === "timer" ? eb("dueAt", ">", now) : eb(stateOf(eb, now), "=", state)))
        .as("owed"),
    )
    .leftJoin("conversations", "conversations.id", "owed.key")
    .select(["owed.kind", "key", "dueAt", "waitingFor", "title", "agenda"])
    .orderBy("dueAt", (by) => by.asc().nullsLast())
    .orderBy("owed.kind")
    .orderBy("key")
    .limit(limit)
    .offset(offset)
    .execute();
}
