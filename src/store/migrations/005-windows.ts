import type { Db } from "../store.js";
import { addColumns } from "./schema.js";

/** Platforms that limit what may be said, and when. */
export async function windows(db: Db): Promise<void> {
  await addColumns(db, "conversations", { limits: ["text", "{}"], openUntil: ["int", 0] });
  await addColumns(db, "messages", { handle: ["text?"], closesAt: ["int?"], maxBubbles: ["int?"] });
  await addColumns(db, "bubbles", { through: ["int?"], number: ["int?"] });
}
