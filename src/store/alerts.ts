import { FOREVER } from "../base/clock.js";
import { readFault, type StoredText, storeFault, type WithFault } from "../base/text.js";
import type { Alert } from "../ports/log.js";
import type { Flag, Session } from "./store.js";
import type { Tx } from "./transaction.js";
import { NO_CONNECTOR, requestWork } from "./work.js";

declare module "./store.js" {
  interface Tables {
    alerts: AlertRow;
  }
}

export interface AlertRow {
  cause: string;
  problem: StoredText;
  fix: StoredText;
  raisedAt: number;
  /** When the cause ends by itself. */
  until: number;
  toldOwners: Flag;
  webhookTries: number;
  /** When to post it to the webhook. Null once that is done or given up. */
  webhookAt: number | null;
}

/** The cause under which no ring gets through, so that no work begins. */
export const QUEUE_DOWN = "redis";

/** Tells the operator, unless this cause already stands. Then only its words change, since an old fix would mislead. */
export async function raiseAlert(tx: Tx, alert: Alert, until: number = FOREVER): Promise<void> {
  await tx.db.deleteFrom("alerts").where("until", "<=", tx.now).execute();
  const { cause } = alert;
  const words = storeFault(alert);
  const raised = await tx.db
    .insertInto("alerts")
    .values({ cause, ...words, raisedAt: tx.now, until, toldOwners: 0, webhookTries: 0, webhookAt: tx.now })
    .onConflict((conflict) => conflict.doNothing())
    .returning("cause")
    .executeTakeFirst();
  if (!raised) return updateAlert(tx, cause, words);
  tx.log("warn", { cause }, `${alert.problem} ${alert.fix}`);
  await requestAlerts(tx);
}

/** For an alert that has been passed on, and logged, without the store. */
export async function keepToldAlert(tx: Tx, alert: Alert): Promise<void> {
  await raiseAlert({ ...tx, log() {} }, alert);
  await updateAlert(tx, alert.cause, { toldOwners: 1, webhookAt: null });
}

/** Has the alert job look for new causes, and pass on what is untold, by `at`. */
export function requestAlerts(tx: Tx, at: number = tx.now): Promise<void> {
  return requestWork(tx, { kind: "alert", key: "all", lane: NO_CONNECTOR }, at);
}

export async function updateAlert({ db }: Tx, cause: string, changes: Partial<AlertRow>): Promise<void> {
  await db.updateTable("alerts").set(changes).where("cause", "=", cause).execute();
}

export async function clearAlert(tx: Tx, cause: string): Promise<void> {
  await tx.db.deleteFrom("alerts").where("cause", "=", cause).execute();
}

export async function clearCaps(tx: Tx): Promise<void> {
  await tx.db.deleteFrom("alerts").where("cause", "like", "cap:%").execute();
}

export async function activeAlerts({ db }: Session, now: number): Promise<WithFault<AlertRow>[]> {
  const rows = await db.selectFrom("alerts").selectAll().where("until", ">", now).orderBy("raisedAt").execute();
  return rows.map(readFault);
}
