import type { Db } from "../store.js";
import { addColumns, createIndex } from "./schema.js";

/** A short form of each vector, and builds of the persona model on a schedule. */
export async function signatures(db: Db): Promise<void> {
  await addColumns(db, "records", { signature: ["text?"] });
  await addColumns(db, "builds", { scheduled: ["int", 0], pausedAt: ["int?"] });
  // The indexes hold the signatures, so that a search need not read the rows, which hold the vectors.
  const isSigned = `"signature" is not null`;
  const by = (facet: string): string[] => ["state", "embeddedBy", facet, "id", "signature"];
  await createIndex(db, "signaturesByPlace", "records", by("conversation"), isSigned);
  await createIndex(db, "signaturesBySubject", "records", by("subject"), `${isSigned} and "subject" is not null`);
  await createIndex(db, "signaturesPromoted", "records", by("promoted"), `${isSigned} and "promoted" = 1`);
  await createIndex(db, "recordsByEmbedder", "records", ["state", "embeddedBy", "document"]);
  await createIndex(db, "recordsUnsigned", "records", ["id"], `"signature" is null and "embeddedBy" is not null`);
}
