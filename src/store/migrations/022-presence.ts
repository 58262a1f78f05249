import { sql } from "kysely";
import type { Db } from "../store.js";
import { addColumns, createIndex, createTable } from "./schema.js";

/** When each member was provably in each group, and when the sources that expire were said. */
export async function presence(db: Db): Promise<void> {
  const member = { speaker: "text", conversation: "text" } as const;
  await createTable(db, "stays", { ...member, since: "int", firstAt: "int?", lastAt: "int?" }, [
    "speaker",
    "conversation",
    "since",
  ]);
  await createTable(db, "memberLookups", { ...member, connector: "text", askedAt: "int", state: "text" }, [
    "speaker",
    "conversation",
  ]);
  await createIndex(db, "memberLookupsAsked", "memberLookups", ["connector", "askedAt"], `"state" = 'asked'`);
  await addColumns(db, "recordSources", { saidAt: ["int?"] });

  // Names hold the times of all that is indexed, even if it has expired. The index job notes the rest.
  await sql`insert into "stays" ("speaker", "conversation", "since", "firstAt", "lastAt")
    select "speaker", "conversation", 0, min("firstAt"), max("lastAt") from "names"
    where "conversation" like '%:group:%' group by "speaker", "conversation"`.execute(db);
  // They do not show a gap, so whoever is known to have come or gone starts afresh.
  const moves = db
    .selectFrom("messages")
    .select(({ fn }) => ["speaker", "conversation", fn.max<number>("at").as("at")])
    .where("event", "=", 1)
    .where((eb) => eb.or(["joined", "left"].map((kind) => eb("segments", "like", `%"media":"${kind}"%`))))
    .groupBy(["speaker", "conversation"]);
  for (const { at, ...who } of await moves.execute())
    await db
      .updateTable("stays")
      .set({ since: at, firstAt: null, lastAt: null })
      .where((eb) => eb.and(who))
      .execute();
}
