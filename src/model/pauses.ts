import { clear, clearFamily, raise } from "../alerts/alerts.js";
import { MINUTE } from "../clock.js";
import { statement } from "../store/statement.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { release } from "../work/rows.js";
import type { Endpoint, Failure } from "./port.js";

/** An endpoint that locked us out. The row and its alert stay until a call gets through. */
export interface PauseRow {
  endpoint: string;
  until: number;
}

/** A refused call costs nothing, so trying now and then notices a top-up without the operator's help. */
const PAUSE_MS = 15 * MINUTE;

const all = statement((db, _: object) => db.selectFrom("pauses").selectAll());

export async function listPauses(session: Session): Promise<Map<string, number>> {
  return new Map((await all(session, {})).map(({ endpoint, until }) => [endpoint, until]));
}

export async function pause(
  tx: Tx,
  { id, name }: Endpoint,
  { problem, fix, retryAfterMs = 0 }: Failure,
): Promise<void> {
  const until = tx.now + Math.round(Math.max(PAUSE_MS, retryAfterMs));
  await tx.db
    .insertInto("pauses")
    .values({ endpoint: id, until })
    .onConflict((conflict) => conflict.column("endpoint").doUpdateSet({ until }))
    .execute();
  await raise(tx, { cause: `model:${id}`, problem: `The model ${name} is paused. ${problem}`, fix });
}

const remove = statement((db, { id }: { id: string }) =>
  db.deleteFrom("pauses").where("endpoint", "=", id).returning("until"),
);

export async function resume(tx: Tx, { id }: Endpoint): Promise<void> {
  if ((await remove(tx, { id })).length === 0) return;
  await clear(tx, `model:${id}`);
  await release(tx, "model");
}

/** For when the operator may have put things right: a start, or a retry. */
export async function resumeAll(tx: Tx): Promise<void> {
  await tx.db.deleteFrom("pauses").execute();
  await clearFamily(tx, "model");
  await release(tx, "model");
}
