import type { Db } from "../store.js";
import { createIndex, createTable } from "./schema.js";

/** What the operator's charts and counts read. A reply that goes well touches none of it. */
export async function figures(db: Db): Promise<void> {
  await createTable(db, "figures", { period: "text", value: "text" }, ["period"]);
  await createIndex(db, "bubblesFailed", "bubbles", ["id"], `"state" = 'failed'`);
  await createIndex(db, "bubblesCancelled", "bubbles", ["id"], `"state" = 'cancelled'`);
}
