import type { Db } from "../store.js";
import { addColumns, createIndex, createTable } from "./schema.js";

/** Records, their consolidation, people, and forgetting. */
export async function memory(db: Db): Promise<void> {
  await createTable(db, "records", {
    id: "id",
    conversation: "text",
    document: "text",
    text: "text",
    title: "text?",
    kind: "text?",
    epistemic: "text?",
    subject: "text?",
    validFrom: "int?",
    validTo: "int?",
    state: "text",
    supersededBy: "int?",
    authored: "int",
    promoted: "int",
    vaultFile: "text?",
    createdAt: "int",
    endedAt: "int?",
    embeddedBy: "text?",
    embedding: "text?",
  });
  await createIndex(db, "recordsByPlace", "records", ["conversation", "state", "document", "id"]);
  await createIndex(db, "recordsBySubject", "records", ["subject", "state", "document", "id"]);
  await createIndex(db, "recordsPromoted", "records", ["state", "document", "id"], `"promoted" = 1`);
  await createIndex(db, "recordsEverywhere", "records", ["state", "document", "id"]);
  await createIndex(db, "recordsSuperseded", "records", ["supersededBy"]);
  await createTable(db, "recordSources", { record: "int", message: "int", speaker: "text" }, ["record", "message"]);
  await createIndex(db, "recordSourcesByMessage", "recordSources", ["message"]);
  await createTable(db, "memoryLog", { id: "id", conversation: "text", at: "int", action: "text", record: "int" });
  await createIndex(db, "memoryLogByPlace", "memoryLog", ["conversation", "id"]);
  await createTable(db, "mirrors", { conversation: "text", stale: "int", files: "text" }, ["conversation"]);

  await createTable(
    db,
    "runs",
    {
      conversation: "text",
      state: "text",
      through: "int",
      callsLeft: "int",
      standing: "text",
      page: "text",
      attempts: "text",
      problem: "text?",
      fix: "text?",
      openedAt: "int",
    },
    ["conversation"],
  );

  await createTable(db, "links", { speaker: "text", person: "text", at: "int" }, ["speaker"]);
  await createIndex(db, "linksByPerson", "links", ["person"]);
  await createTable(db, "linkCodes", { code: "text", conversation: "text", claimedIn: "text?", until: "int" }, [
    "conversation",
  ]);
  await createTable(db, "linkSuggestions", { speaker: "text", other: "text", at: "int" }, ["speaker"]);
  await createTable(
    db,
    "names",
    { speaker: "text", conversation: "text", name: "text", firstAt: "int", lastAt: "int" },
    ["speaker", "conversation", "name"],
  );
  await createTable(db, "tombstones", { key: "text", at: "int" }, ["key"]);

  await addColumns(db, "messages", { digest: ["text", "new"], trace: ["text?"] });
  await createIndex(db, "messagesNew", "messages", ["conversation", "id"], `"digest" = 'new'`);
  await addColumns(db, "conversations", { indexed: ["int", 0] });
  await createIndex(db, "conversationsBySpeaker", "conversations", ["speaker"]);
  await createIndex(db, "bubblesInOrder", "bubbles", ["conversation", "createdAt"]);
  await createIndex(db, "turnsInOrder", "turns", ["conversation", "startedAt"]);
  await addColumns(db, "life", {
    axes: ["text", "{}"],
    indexedThrough: ["int", 0],
    expiredThrough: ["int", 0],
    dailyAfter: ["int?"],
    restoredAt: ["int", 0],
    unscrubbed: ["int", 0],
  });
}
