import type { Db } from "../store.js";
import { createIndex } from "./schema.js";

/** Indexes for the operator's views of people and memory. */
export async function browsing(db: Db): Promise<void> {
  await createIndex(db, "namesByTime", "names", ["lastAt", "speaker", "name"]);
  await createIndex(db, "memoryLogByRecord", "memoryLog", ["record", "id"]);
  await createIndex(db, "electionsToward", "elections", ["target", "id"]);
  await createIndex(db, "requestsByState", "requests", ["state", "id"]);
}
