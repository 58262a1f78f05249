import { hash } from "node:crypto";
import { DAY } from "../../../src/base/index.js";
import type { Tx } from "../../../src/store/index.js";

declare module "../../../src/store/store.js" {
  interface Tables {
    operations: OperationRow;
  }
}

/** The result of something that a host asked for under an id of its own. */
export interface OperationRow {
  id: string;
  /** JSON. */
  result: string;
  at: number;
}

const KEPT_MS = 90 * DAY;

/** Runs `change` unless this id has been run, and returns the first run's result either way. */
export async function once<Result>(tx: Tx, id: string | undefined, change: () => Promise<Result>): Promise<Result> {
  if (id === undefined) return change();
  const done = await tx.db.selectFrom("operations").select("result").where("id", "=", id).executeTakeFirst();
  if (done) return JSON.parse(done.result);
  const result = await change();
  await tx.db
    .deleteFrom("operations")
    .where("at", "<", tx.now - KEPT_MS)
    .execute();
  await tx.db
    .insertInto("operations")
    .values({ id, result: JSON.stringify(result), at: tx.now })
    .execute();
  return result;
}

/** The same for the same value, in whatever order its keys are. */
export function fingerprintOf(value: unknown): string {
  const sorted = (_: string, it: unknown): unknown =>
    it instanceof Object && !Array.isArray(it)
      ? Object.fromEntries(Object.entries(it).sort(([a], [b]) => (a < b ? -1 : 1)))
      : it;
  return hash("sha256", JSON.stringify(value, sorted) ?? "", "base64url");
}
