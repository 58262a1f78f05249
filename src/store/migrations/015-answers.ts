import type { Db } from "../store.js";
import { addColumns, createIndex } from "./schema.js";

/** How well each answer kept to the format, and when a turn last failed. Neither is known for earlier ones. */
export async function answers(db: Db): Promise<void> {
  await addColumns(db, "calls", { quality: ["text?"] });
  await addColumns(db, "turns", { failedAt: ["int?"] });
  await createIndex(db, "turnsByFailure", "turns", ["failedAt"], `"failedAt" is not null`);
}
