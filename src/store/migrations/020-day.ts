import type { Db } from "../store.js";
import { createTable } from "./schema.js";

/** The persona's plan for each day. */
export async function day(db: Db): Promise<void> {
  await createTable(
    db,
    "days",
    { character: "text", date: "text", lines: "text", state: "text", attempts: "text", problem: "text?" },
    ["character", "date"],
  );
}
