import type { Db } from "../store.js";
import { createIndex, createTable } from "./schema.js";

/** Reminders, and the bubbles that repeat an earlier turn's words. */
export async function reminders(db: Db): Promise<void> {
  await createTable(db, "reminders", {
    id: "id",
    conversation: "text",
    speaker: "text",
    turn: "int",
    sources: "text",
    text: "text",
    every: "text?",
    firstAt: "int",
    at: "int",
    notBefore: "int",
    state: "text",
    bubble: "int?",
  });
  for (const column of ["conversation", "speaker", "bubble"])
    await createIndex(db, `reminders_${column}`, "reminders", [column]);
  await createTable(db, "retellings", { turn: "int", bubble: "int" }, ["turn", "bubble"]);
}
