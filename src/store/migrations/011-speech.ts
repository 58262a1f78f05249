import type { Db } from "../store.js";
import { addColumns, createTable } from "./schema.js";

/** Bubbles that are more than text. */
export async function speech(db: Db): Promise<void> {
  await addColumns(db, "bubbles", { sticker: ["int?"], voice: ["int", 0], emotion: ["text?"], gesture: ["text?"] });
  await addColumns(db, "connectors", { takes: ["text", "[]"] });
  await createTable(db, "recordings", { bubble: "int", type: "text", base64: "text" }, ["bubble"]);
}
