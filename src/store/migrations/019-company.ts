import type { Db } from "../store.js";
import { addColumns } from "./schema.js";

/** Acts, the lines of history that are no message, and a sleep that waits for the talk to end. */
export async function company(db: Db): Promise<void> {
  await addColumns(db, "bubbles", { act: ["text?"] });
  await addColumns(db, "messages", { event: ["int", 0] });
  await addColumns(db, "connectors", { acts: ["text", "{}"] });
  await addColumns(db, "life", { drowsy: ["text?"] });
}
