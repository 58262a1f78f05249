import type { Db } from "../store.js";
import { createIndex, createTable } from "./schema.js";

/** Receipts for what the operator does in the console. */
export async function actions(db: Db): Promise<void> {
  await createTable(db, "actions", { id: "text", name: "text", at: "int", state: "text" }, ["id"]);
  await createIndex(db, "actionsInOrder", "actions", ["at"]);
}
