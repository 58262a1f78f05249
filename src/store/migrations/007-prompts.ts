import type { Db } from "../store.js";
import { createIndex, createTable } from "./schema.js";

/** What explains a turn afterwards. */
export async function prompts(db: Db): Promise<void> {
  await createTable(
    db,
    "prompts",
    { slot: "int", call: "int", at: "int", system: "text", messages: "text", text: "text", answer: "text?" },
    ["slot"],
  );
  await createTable(db, "promptSystems", { hash: "text", text: "text" }, ["hash"]);
  await createIndex(db, "callsByTurn", "calls", ["turn"]);
}
