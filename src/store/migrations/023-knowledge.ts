import type { Db } from "../store.js";
import { addColumns, createIndex, createTable } from "./schema.js";

/** The documents of the knowledge folder, and the operator's pins. */
export async function knowledge(db: Db): Promise<void> {
  await createTable(db, "documents", {
    id: "id",
    path: "text",
    shelf: "text",
    stamp: "text",
    state: "text",
    passages: "int",
    readAt: "int",
  });
  await createIndex(db, "documentsByShelf", "documents", ["shelf", "state"]);
  await createTable(db, "passages", { id: "id", document: "int", digest: "text", heading: "text", text: "text" });
  await createIndex(db, "passagesByDocument", "passages", ["document", "digest"]);
  await createIndex(db, "passagesByDigest", "passages", ["digest"]);
  await createTable(db, "passageVectors", { digest: "text", model: "text", signature: "text", vector: "text" }, [
    "digest",
  ]);
  await createIndex(db, "passageVectorsByModel", "passageVectors", ["model"]);
  await addColumns(db, "life", { hasDocuments: ["int", 0] });
  await addColumns(db, "records", { pinnedByOperator: ["int", 0] });
}
