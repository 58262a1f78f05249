import { DAY } from "../base/clock.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";

declare module "../store/store.js" {
  interface Tables {
    actions: ActionRow;
  }
}

/** The receipt for something that the operator asked for. It holds none of what they typed. */
export interface ActionRow {
  /** Chosen by whoever asks, so that a request which arrives twice runs once. */
  id: string;
  name: string;
  at: number;
  /** `unknown`: it was cut off or broke, and may have taken effect. */
  state: "running" | "done" | "refused" | "unknown";
}

const KEPT_MS = 90 * DAY;

/** Stores the receipt before the action runs. False if this id has one already. */
export async function beginAction(tx: Tx, id: string, name: string, state: ActionRow["state"]): Promise<boolean> {
  await tx.db
    .deleteFrom("actions")
    .where("at", "<", tx.now - KEPT_MS)
    .execute();
  const begun = await tx.db
    .insertInto("actions")
    .values({ id, name, at: tx.now, state })
    .onConflict((conflict) => conflict.doNothing())
    .returning("id")
    .execute();
  return begun.length > 0;
}

export async function endAction({ db }: Tx, id: string, state: ActionRow["state"]): Promise<void> {
  await db.updateTable("actions").set({ state }).where("id", "=", id).execute();
}

/** For a console that is starting. One that still runs elsewhere corrects its own receipts as they end. */
export async function doubtRunning({ db }: Tx): Promise<void> {
  await db.updateTable("actions").set({ state: "unknown" }).where("state", "=", "running").execute();
}

/** Newest first. */
export function listActions({ db }: Session, offset: number, limit: number): Promise<ActionRow[]> {
  return db.selectFrom("actions").selectAll().orderBy("at", "desc").orderBy("id").limit(limit).offset(offset).execute();
}

export async function hasAction({ db }: Session, id: string): Promise<boolean> {
  return (await db.selectFrom("actions").select("id").where("id", "=", id).execute()).length > 0;
}
