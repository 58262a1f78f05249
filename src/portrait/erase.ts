import type { Tx } from "../store/transaction.js";
import { replan } from "./builds.js";
import { dropReadersOf } from "./readings.js";

/** Erases all that a build made from these records. An answer on its way finds its reading gone, and is discarded. */
export async function eraseDerived(tx: Tx, records: readonly number[]): Promise<void> {
  const refs = records.map((id) => `r${id}`);
  if (await dropReadersOf(tx, refs)) await replan(tx);
}
