import { hash } from "node:crypto";
import { updateLife } from "../../chat/life.js";
import { scopeOf } from "../../memory/indexing.js";
import { termsOf } from "../../memory/terms.js";
import type { Flag, Session } from "../../store/store.js";
import type { Tx } from "../../store/transaction.js";

declare module "../../store/store.js" {
  interface Tables {
    documents: Numbered<DocumentRow>;
    passages: Numbered<Passage & { id: number; document: number; digest: string }>;
    /** By a passage's words, so that an edit or a new name pays only for what is new. `model` is empty at first. */
    passageVectors: { digest: string; model: string; signature: string; vector: string };
  }
}

declare module "../../chat/life.js" {
  interface Life {
    /** Every turn reads this row anyway, so a home without documents pays no query for them. */
    hasDocuments: Flag;
  }
}

export interface Passage {
  /** The headings and the question that it stands under. */
  heading: string;
  text: string;
}

/** One reading of a file. It is stored and removed in batches, and is recalled only while it is `ready`. */
export interface DocumentRow {
  id: number;
  /** Within the folder, with slashes. */
  path: string;
  /** `ALL`, or the `shelfOf` a conversation. */
  shelf: string;
  /** Differs once the file has changed. */
  stamp: string;
  state: "loading" | "ready" | "gone";
  passages: number;
  readAt: number;
}

export const ALL = "all";

/** The name of a conversation's folder. Windows allows no colon there, and ignores case. */
export function shelfOf(conversation: string): string {
  return conversation.replaceAll(":", "-").toLowerCase();
}

export function scopeOfShelf(shelf: string): string {
  return scopeOf({ by: "shelf", key: shelf });
}

/** Passages are in the search index above every message and record. */
export const FIRST_KEY = 2 ** 48;

/** A file's own name, without folder and extension, counts as its topmost heading. */
export function titleOf(path: string, heading: string): string {
  return `${path.replace(/^[^/]*\/|\.\w+$/g, "")} ${heading}`;
}

export function listDocuments({ db }: Session): Promise<DocumentRow[]> {
  return db.selectFrom("documents").selectAll().orderBy("id").execute();
}

export function beginDocument(
  { db, now }: Tx,
  file: Pick<DocumentRow, "path" | "shelf" | "stamp" | "passages">,
): Promise<DocumentRow> {
  const row = { ...file, state: "loading", readAt: now } as const;
  return db.insertInto("documents").values(row).returningAll().executeTakeFirstOrThrow();
}

async function isLoading({ db }: Session, id: number): Promise<boolean> {
  return (
    (await db.selectFrom("documents").select("state").where("id", "=", id).executeTakeFirst())?.state === "loading"
  );
}

/** False if the document is no longer wanted, as when another process has read its file first. */
export async function addPassages(tx: Tx, { id, path, shelf }: DocumentRow, passages: Passage[]): Promise<boolean> {
  if (!(await isLoading(tx, id))) return false;
  const rows = passages.map(({ heading, text }) => {
    return { heading, text, document: id, digest: hash("sha256", `${heading}\n${text}`, "base64url") };
  });
  const added = await tx.db.insertInto("passages").values(rows).returningAll().execute();
  const scope = scopeOfShelf(shelf);
  const entries = added.map(({ id, heading, text }) => ({
    id: FIRST_KEY + id,
    tokens: termsOf(`${titleOf(path, heading)}\n${text}`).map((term) => scope + term),
  }));
  await tx.index.add(tx.db, entries);
  await tx.db
    .insertInto("passageVectors")
    .values(rows.map(({ digest }) => ({ digest, model: "", signature: "", vector: "" })))
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return true;
}

/** Puts it in the place of its file's other readings at one stroke, so that a turn finds one whole version. */
export async function finishDocument(tx: Tx, { id, path }: DocumentRow): Promise<void> {
  if (!(await isLoading(tx, id))) return;
  await dropDocuments(tx, path);
  await tx.db.updateTable("documents").set({ state: "ready" }).where("id", "=", id).execute();
  await updateLife(tx, { hasDocuments: 1 });
}

/** Takes a file's readings out of use at once, or without `path` every file's. `sweepDocuments` removes them. */
export async function dropDocuments({ db }: Tx, path?: string): Promise<void> {
  const update = db.updateTable("documents").set({ state: "gone" });
  await (path === undefined ? update : update.where("path", "=", path)).execute();
}

/** Removes up to `limit` passages of a document that is gone. False once there is no such document. */
export async function sweepDocuments(tx: Tx, limit: number): Promise<boolean> {
  const { db } = tx;
  const gone = await db.selectFrom("documents").select("id").where("state", "=", "gone").limit(1).executeTakeFirst();
  if (!gone) return false;
  const some = db.selectFrom("passages").select("id").where("document", "=", gone.id).limit(limit);
  const removed = await db.deleteFrom("passages").where("id", "in", some).returning(["id", "digest"]).execute();
  await tx.index.remove(
    db,
    removed.map(({ id }) => FIRST_KEY + id),
  );
  for (const { digest } of removed)
    await db
      .deleteFrom("passageVectors")
      .where("digest", "=", digest)
      .where("digest", "not in", db.selectFrom("passages").select("digest").where("digest", "=", digest))
      .execute();
  if (removed.length === limit) return true;
  await db.deleteFrom("documents").where("id", "=", gone.id).execute();
  if (!(await db.selectFrom("documents").select("id").limit(1).executeTakeFirst()))
    await updateLife(tx, { hasDocuments: 0 });
  return true;
}
