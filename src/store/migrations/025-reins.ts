import type { Db } from "../store.js";
import { addColumns, createIndex } from "./schema.js";

/** What the operator has set for one chat or person, and drafts. */
export async function reins(db: Db): Promise<void> {
  await addColumns(db, "conversations", {
    trial: ["int?"],
    trialThrough: ["int", 0],
    quietedUntil: ["int", 0],
    takenOverUntil: ["int", 0],
    clearedAt: ["int", 0],
    chattiness: ["real?"],
    quietHours: ["text?"],
  });
  await addColumns(db, "messages", { keptOutBy: ["text?"] });
  await addColumns(db, "bubbles", { draft: ["int?"], heldBy: ["text?"], ordered: ["text?"] });
  await createIndex(db, "bubblesHeld", "bubbles", ["draft", "id"], `"heldBy" is not null`);
  await addColumns(db, "life", { blocks: ["text", "{}"], draftsToldAt: ["int", 0], draftsToldThrough: ["int", 0] });
  await addColumns(db, "life", { digestFrom: ["int?"], digestFromCall: ["int", 0], digestAfter: ["int", 0] });
}
