import type { Db } from "../store.js";
import { addColumns, createIndex } from "./schema.js";

/** What links and search need: which turns and tasks have seen untrusted words, and a count of what reached outside. */
export async function web(db: Db): Promise<void> {
  await addColumns(db, "turns", { exposed: ["int", 0] });
  await addColumns(db, "tasks", { exposed: ["int", 0] });
  await addColumns(db, "toolRuns", { kept: ["text?"], startedAt: ["int?"] });
  await createIndex(db, "toolRunsStarted", "toolRuns", ["name", "startedAt"], `"startedAt" is not null`);
}
