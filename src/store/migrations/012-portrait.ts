import type { Db } from "../store.js";
import { createIndex, createTable } from "./schema.js";

/** The upper levels of the persona model, and the builds that derive them. */
export async function portrait(db: Db): Promise<void> {
  await createTable(db, "builds", {
    id: "id",
    startedAt: "int",
    finishedAt: "int?",
    problem: "text?",
    conversation: "text?",
    level: "text?",
    failures: "int",
    summary: "text?",
  });
  await createTable(db, "readings", {
    id: "id",
    key: "text",
    conversation: "text",
    level: "text",
    build: "int",
    state: "text",
    attempts: "text",
    model: "text?",
    published: "int",
  });
  await createIndex(db, "readingsByPlace", "readings", ["conversation", "level"]);
  await createIndex(db, "readingsByState", "readings", ["state", "id"]);
  await createTable(db, "readingInputs", { reading: "int", ref: "text" }, ["reading", "ref"]);
  await createIndex(db, "readingInputsByRef", "readingInputs", ["ref"]);
  await createTable(db, "patterns", {
    id: "id",
    reading: "int",
    text: "text",
    topic: "text",
    support: "text",
    createdAt: "int",
  });
  await createIndex(db, "patternsByReading", "patterns", ["reading"]);
}
