import { sql } from "kysely";
import type { Db } from "../store.js";
import { addColumns, createIndex, createTable } from "./schema.js";

/** Forgetting in steps, the journal's copy in the store, and the indexes that lead from a message to all that came of it. */
export async function forgetting(db: Db): Promise<void> {
  await createTable(db, "erasures", { id: "id", dueAt: "int", state: "text" });
  await createTable(db, "marks", { erasure: "int", key: "int", pieces: "text?" }, ["erasure", "key"]);
  await createTable(db, "journal", { id: "id", entry: "text" });
  await addColumns(db, "life", { removedMessages: ["int", 0] });
  await addColumns(db, "tombstones", { heardAt: ["int?"] });
  // An earlier turn may have been shown anything that there is.
  await addColumns(db, "turns", {
    newestMessage: ["int", await highest(db, "messages")],
    newestRecord: ["int", await highest(db, "records")],
  });
  await createIndex(db, "turnsByMessage", "turns", ["newestMessage"]);
  await createIndex(db, "turnsByRecord", "turns", ["newestRecord"]);
  await createIndex(db, "bubblesByTurn", "bubbles", ["turn", "id"]);
  await createIndex(db, "bubblesByOriginal", "bubbles", ["copyOf"], `"copyOf" is not null`);
  await createIndex(db, "messagesByBubble", "messages", ["conversation", "bubble", "id"], `"own" = 1`);
  await linkCopies(db);
  await copyWishes(db);
}

async function highest(db: Db, table: string): Promise<number> {
  const { rows } = await sql<{ id: number | null }>`select max(id) as id from ${sql.table(table)}`.execute(db);
  return Number(rows[0]?.id ?? 0);
}

/** Only the original's trail said which bubble was its copy. */
async function linkCopies(db: Db): Promise<void> {
  const failed = db.selectFrom("bubbles").select(["id", "trail"]).where("state", "=", "failed");
  for (const { id, trail } of await failed.execute()) {
    const copy = /sent it again, as bubble (\d+)/.exec(trail)?.[1];
    if (copy) await db.updateTable("bubbles").set({ copyOf: id }).where("id", "=", Number(copy)).execute();
  }
}

/** So that a restore can carry them over, even if the journal's file has been lost. */
async function copyWishes(db: Db): Promise<void> {
  const entries: object[] = [];
  for (const { key, at } of await db.selectFrom("tombstones").select(["key", "at"]).orderBy("at").execute()) {
    const [, conversation, message] = /^(\S+) (.*)$/s.exec(key) ?? [];
    entries.push({ at, forget: conversation ? { conversation, message: message || undefined } : { person: key } });
  }
  const optedOut = db.selectFrom("conversations").select(["connector", "peer"]).where("optedOut", "=", 1);
  for (const chat of await optedOut.execute()) entries.push({ at: 0, optedOut: true, ...chat });
  if ((await db.selectFrom("life").select("muted").executeTakeFirst())?.muted) entries.push({ at: 0, muted: true });
  for (const entry of entries)
    await db
      .insertInto("journal")
      .values({ entry: JSON.stringify(entry) })
      .execute();
}
