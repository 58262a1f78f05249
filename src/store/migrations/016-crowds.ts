import { sql } from "kysely";
import type { Db } from "../store.js";
import { addColumns, createIndex } from "./schema.js";

/** Who is served first, which bubble a resend is a copy of, and which records took the place of a promoted one. */
export async function crowds(db: Db): Promise<void> {
  await addColumns(db, "bubbles", { copyOf: ["int?"], rank: ["int", 1] });
  await addColumns(db, "work", { rank: ["int", 1] });
  await createIndex(db, "workInLine", "work", ["key"], `"waitingFor" = 'crowd'`);
  await addColumns(db, "connectors", { spacingMs: ["text", "{}"] });

  await addColumns(db, "messages", { firstAnswered: ["int", 0], late: ["int", 0] });
  await sql`
    update "messages" set "firstAnswered" = 1 where "id" in (
      select min("id") from "messages"
      where "state" = 'settled' and "turn" in (select "turn" from "bubbles" where "state" = 'delivered')
      group by "speaker"
    )
  `.execute(db);
  await createIndex(db, "messagesFirstAnswered", "messages", ["speaker"], `"firstAnswered" = 1`);
  await createIndex(db, "messagesLate", "messages", ["storedAt"], `"late" = 1`);

  await addColumns(db, "records", { offered: ["int", 0] });
  await createIndex(db, "recordsOffered", "records", ["state", "document", "id"], `"offered" = 1`);
  // A version used to stay promoted after it had ended. One that is not authored was ended by consolidation.
  await sql`
    with recursive "heirs" ("id") as (
      select "supersededBy" from "records" where "promoted" = 1 and "authored" = 0 and "supersededBy" is not null
      union
      select "supersededBy" from "records" join "heirs" using ("id") where "supersededBy" is not null
    )
    update "records" set "offered" = 1
    where "id" in (select "id" from "heirs") and "state" = 'active' and "promoted" = 0
      and "id" not in (select "record" from "memoryLog" where "action" = 'demoted')
  `.execute(db);
  await sql`update "records" set "promoted" = 0 where "promoted" = 1 and "state" <> 'active'`.execute(db);
}
