import type { Db } from "../store.js";
import { addColumns, createIndex } from "./schema.js";

/** How much a record matters, what it is found by, and whom it concerns. */
export async function lasting(db: Db): Promise<void> {
  await addColumns(db, "records", { importance: ["int", 2], keywords: ["text?"], about: ["text", "[]"] });
  const where = `"document" <> 'episode'`;
  await createIndex(db, "recordsLastingByPlace", "records", ["conversation", "state", "importance", "id"], where);
  await createIndex(db, "recordsLastingBySubject", "records", ["subject", "state", "importance", "id"], where);
  await createIndex(db, "recordsLasting", "records", ["state", "importance", "id"], where);
  await createIndex(db, "namesByPlace", "names", ["conversation", "name", "speaker"]);
  await addColumns(db, "life", { droppedEntries: ["int", 0] });
}
