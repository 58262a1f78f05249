import { FOREVER } from "../clock.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import type { Alert } from "./alert.js";

export interface AlertRow extends Alert {
  raisedAt: number;
  /** When the cause ends by itself. */
  until: number;
}

/** Tells the operator, unless this cause already stands. */
export async function raise(tx: Tx, alert: Alert, until: number = FOREVER): Promise<void> {
  await tx.db.deleteFrom("alerts").where("until", "<=", tx.now).execute();
  const raised = await tx.db
    .insertInto("alerts")
    .values({ ...alert, raisedAt: tx.now, until })
    .onConflict((conflict) => conflict.doNothing())
    .returning("cause")
    .executeTakeFirst();
  if (raised) tx.log("warn", { cause: alert.cause }, `${alert.problem} ${alert.fix}`);
}

export async function clear(tx: Tx, cause: string): Promise<void> {
  await tx.db.deleteFrom("alerts").where("cause", "=", cause).execute();
}

/** Clears every cause of the form `<family>:…`. */
export async function clearFamily(tx: Tx, family: "model" | "cap"): Promise<void> {
  await tx.db.deleteFrom("alerts").where("cause", "like", `${family}:%`).execute();
}

export function standingAlerts({ db }: Session, now: number): Promise<AlertRow[]> {
  return db.selectFrom("alerts").selectAll().where("until", ">", now).orderBy("raisedAt").execute();
}
