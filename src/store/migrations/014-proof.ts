import type { Db } from "../store.js";
import { addColumns } from "./schema.js";

/** Whether a connector can look for a doubtful send. It says so when it next starts. */
export async function proof(db: Db): Promise<void> {
  await addColumns(db, "connectors", { seeksProof: ["int", 0] });
}
