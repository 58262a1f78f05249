import type { Db } from "../store.js";
import { createIndex, createTable } from "./schema.js";

/** Stickers that the persona can send. */
export async function stickers(db: Db): Promise<void> {
  await createTable(db, "stickers", {
    id: "id",
    hash: "text",
    conversation: "text",
    state: "text",
    name: "text",
    caption: "text",
    type: "text",
    content: "text",
  });
  await createIndex(db, "stickersByPlace", "stickers", ["conversation", "hash"]);
  await createTable(
    db,
    "sightings",
    { message: "int", hash: "text", conversation: "text", speaker: "text", at: "int" },
    ["message", "hash"],
  );
  await createIndex(db, "sightingsByPlace", "sightings", ["conversation", "hash"]);
}
