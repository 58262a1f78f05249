import { sql } from "kysely";
import { HOUR } from "../clock.js";
import { DISCONNECTED_MS, listConnectors, offlineCause } from "../connector/connectors.js";
import type { Tx } from "../store/transaction.js";
import type { Next } from "../work/rows.js";
import { clear, raise } from "./alerts.js";

const PILE = 3;

/** Raises the causes that only time reveals. Returns when to look again. */
export async function watch(tx: Tx): Promise<Next[]> {
  const looks: Next[] = [];
  for (const { id, downSince, leaseUntil, problem, fix } of await listConnectors(tx)) {
    if (downSince === null || leaseUntil <= tx.now) continue;
    if (downSince + DISCONNECTED_MS > tx.now) looks.push({ at: downSince + DISCONNECTED_MS });
    else
      await raise(tx, {
        cause: offlineCause(id),
        problem: `${id} is offline. ${problem ?? ""}`.trim(),
        fix: fix ?? 'Run "doctor".',
      });
  }

  const recent = await tx.db
    .selectFrom("bubbles")
    .select("id")
    .where("state", "=", sql.lit("unknown"))
    .where("submittedAt", ">", tx.now - HOUR)
    .limit(PILE)
    .execute();
  const problem = "Several sends in the last hour may not have arrived.";
  const fix = 'Check that the account is logged in and not restricted, then see "outbox list".';
  if (recent.length >= PILE) await raise(tx, { cause: "outbox:unknown", problem, fix }, tx.now + 6 * HOUR);
  else if (recent.length === 0) await clear(tx, "outbox:unknown");
  return looks;
}
