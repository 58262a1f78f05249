import type { Db } from "../store.js";
import { addColumns, createIndex } from "./schema.js";

/** How much a record matters, what it is found by, and whom it concerns. */
export async function lasting(db: Db): Promise<void> {
  await addColumns(db, "records", { importance: ["int?"], keywords: ["text", "[]"], about: ["text", "[]"] });
  await createIndex(db, "recordsByImportance", "records", ["conversation", "state", "importance", "id"]);
}
