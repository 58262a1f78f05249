import type { Db } from "../store.js";
import { addColumns, createTable } from "./schema.js";

/** The budget's day, which outlasts a change of time zone, and what is known of the clock. */
export async function damage(db: Db): Promise<void> {
  await createTable(db, "budgetDay", { day: "text", endsAt: "int" }, ["day"]);
  await addColumns(db, "life", { clockAt: ["int", 0] });
  await addColumns(db, "connectors", { skewMs: ["int", 0], lagMs: ["int", 0], lagAt: ["int", 0] });
}
