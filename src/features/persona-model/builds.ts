import { type CodedText, storeText } from "../../base/text.js";
import type { Session } from "../../store/store.js";
import type { Tx } from "../../store/transaction.js";
import { NO_CONNECTOR, requestWork } from "../../store/work.js";
import { dropReading } from "./readings.js";
import { type Build, LEVELS, type Level } from "./tables.js";

export const WORK = { kind: "build", key: "all", lane: NO_CONNECTOR } as const;

export interface Summary {
  models: string[];
  /** The levels at which a reading gave no answer. */
  degraded: Level[];
}

export function findBuild({ db }: Session, which: "finished" | "unfinished"): Promise<Build | undefined> {
  return db
    .selectFrom("builds")
    .selectAll()
    .where("finishedAt", which === "finished" ? "is not" : "is", null)
    .executeTakeFirst();
}

/** Changes the unfinished build, if there is one. */
export async function updateBuild({ db }: Tx, changes: Partial<Build>): Promise<void> {
  await db.updateTable("builds").set(changes).where("finishedAt", "is", null).execute();
}

/** Has the unfinished build plan from the start again, which costs nothing where its readings still stand. */
export function replan(tx: Tx): Promise<void> {
  return updateBuild(tx, { conversation: null, level: null });
}

/** Starts a build, or goes on with the unfinished one. Only the operator may ask, having seen the estimate. */
export async function startBuild(tx: Tx): Promise<void> {
  if (!(await findBuild(tx, "unfinished")))
    await tx.db.insertInto("builds").values({ startedAt: tx.now, failures: 0 }).execute();
  for (const { id } of await tx.db.selectFrom("readings").select("id").where("state", "=", "due").execute())
    await dropReading(tx, id);
  await updateBuild(tx, { problem: null, failures: 0 });
  await replan(tx);
  await requestWork(tx, WORK, tx.now);
}

/** Nothing more is called until the next `startBuild`. An answer on its way is still kept. */
export function pauseBuild(tx: Tx, problem: CodedText): Promise<void> {
  return updateBuild(tx, { problem: storeText(problem) });
}

/** Swaps the last build's patterns for this one's and marks it finished, all at once. */
export async function publish(tx: Tx, build: Build): Promise<void> {
  const { db } = tx;
  for (const { id } of await db.selectFrom("readings").select("id").where("build", "!=", build.id).execute())
    await dropReading(tx, id);
  await db.updateTable("readings").set({ published: 1 }).execute();
  const kinds = await db.selectFrom("readings").select(["level", "state", "model"]).distinct().execute();
  const summary: Summary = {
    models: [...new Set(kinds.flatMap(({ model }) => model ?? []))].sort(),
    degraded: LEVELS.filter((level) => kinds.some((it) => it.level === level && it.state !== "done")),
  };
  await db.deleteFrom("builds").where("id", "!=", build.id).execute();
  await updateBuild(tx, { finishedAt: tx.now, problem: null, summary: JSON.stringify(summary) });
}
