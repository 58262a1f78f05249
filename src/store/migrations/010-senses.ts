import type { Db } from "../store.js";
import { createIndex, createTable } from "./schema.js";

/** Media that waits to be put into words, and captions by hash. */
export async function senses(db: Db): Promise<void> {
  await createTable(db, "attachments", {
    id: "id",
    conversation: "text",
    message: "int",
    segment: "int",
    speaker: "text",
    kind: "text",
    storedAt: "int",
    state: "text",
    dueAt: "int",
    standing: "text?",
    url: "text?",
    handle: "text?",
    day: "text?",
    hash: "text?",
  });
  await createIndex(db, "attachmentsByState", "attachments", ["conversation", "state"]);
  await createIndex(db, "attachmentsByDue", "attachments", ["conversation", "dueAt"]);
  await createIndex(db, "attachmentsByMessage", "attachments", ["message"]);
  await createIndex(db, "attachmentsByDay", "attachments", ["day"]);
  await createIndex(db, "attachmentsByHash", "attachments", ["hash"]);
  await createTable(db, "captions", { hash: "text", caption: "text?", askedAt: "int", pinned: "int" }, ["hash"]);
}
