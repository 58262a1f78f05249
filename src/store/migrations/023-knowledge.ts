import type { Db } from "../store.js";
import { addColumns } from "./schema.js";

/** The documents of the knowledge folder, and the operator's pins. */
export async function knowledge(db: Db): Promise<void> {
  await addColumns(db, "records", { pinnedByOperator: ["int", 0] });
}
