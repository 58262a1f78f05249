import { sql } from "kysely";
import pg from "pg";
import { type Ledger, ROWS_AT_ONCE, tablesOf } from "../../src/store/copy.js";
import type { Db } from "../../src/store/store.js";
import { connectionTo, kyselyOver, reaching } from "./driver.js";

/** `db` must be within one transaction. */
export function ledgerOf(db: Db): Ledger {
  const sequenceOf = (table: string) => sql`pg_get_serial_sequence(${`"${table}"`}, 'id')`;
  return {
    db,
    async *rows(table) {
      await sql`declare ledger no scroll cursor for select * from ${sql.table(table)}`.execute(db);
      // The table is named only so that each has a prepared statement of its own.
      const fetch = sql<object>`fetch ${sql.lit(ROWS_AT_ONCE)} from ledger -- ${sql.table(table)}`;
      for (let { rows } = await fetch.execute(db); rows.length > 0; { rows } = await fetch.execute(db)) yield rows;
      await sql`close ledger`.execute(db);
    },
    async lastId(table) {
      const { rows } = await sql<{
        id: number | null;
      }>`select pg_sequence_last_value(${sequenceOf(table)}) as id`.execute(db);
      return rows[0]?.id ?? 0;
    },
    async setLastId(table, id) {
      await sql`select setval(${sequenceOf(table)}, greatest(${id}::bigint, 1, pg_sequence_last_value(${sequenceOf(table)})))`.execute(
        db,
      );
    },
    async clear() {
      const tables = [...(await tablesOf(db)).map(({ name }) => name), "search"];
      await sql`truncate ${sql.join(tables.map((table) => sql.table(table)))}`.execute(db);
    },
  };
}

/**
 * Runs `use` on a connection of its own that sees one moment of the store, whatever is being written meanwhile, and
 * commits all that it wrote or nothing.
 */
export async function inSnapshot<T>(url: string, use: (ledger: Ledger) => Promise<T>): Promise<T> {
  const client = new pg.Client(connectionTo(url)).on("error", () => {});
  await reaching(client.connect());
  try {
    await reaching(client.query("begin isolation level repeatable read"));
    const result = await use(ledgerOf(kyselyOver(client)));
    await reaching(client.query("commit"));
    return result;
  } finally {
    await client.end();
  }
}
