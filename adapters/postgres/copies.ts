import { sql } from "kysely";
import pg from "pg";
import { t, UserError } from "../../src/base/index.js";
import type { Db } from "../../src/store/index.js";
import { ROWS_AT_ONCE, type StoreCopy, tablesOf } from "../../src/store/index.js";
import { connect, IN_USE, kyselyOver, LONG_QUERY_MS, runLong } from "./driver.js";

/** `db` must be within one transaction. */
export function copyOf(db: Db): StoreCopy {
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
      await keepOthersOut(db);
      const tables = [...(await tablesOf(db)).map(({ name }) => name), "search"];
      await sql`truncate ${sql.join(tables.map((table) => sql.table(table)))}`.execute(db);
    },
  };
}

const LOCK_NOT_AVAILABLE = "55P03";

/** Until the transaction ends, no process can connect. The wait rides out connections that are just closing. */
async function keepOthersOut(db: Db): Promise<void> {
  await sql`set local lock_timeout = 500`.execute(db);
  await sql`select pg_advisory_xact_lock(${IN_USE})`.execute(db).catch((error) => {
    if (!(error instanceof pg.DatabaseError && error.code === LOCK_NOT_AVAILABLE)) throw error;
    throw new UserError(
      t(
        "有桥接程序或命令正在使用这个数据库。请先在每台机器上停掉它。",
        "A bridge or a command is using this database. Stop it on every machine first.",
      ),
    );
  });
  await sql`set local lock_timeout = 0`.execute(db);
}

/**
 * Runs `use` on a connection of its own that sees one moment of the store, whatever is being written meanwhile, and
 * commits all that it wrote or nothing.
 */
export async function inSnapshot<T>(url: string, use: (copy: StoreCopy) => Promise<T>): Promise<T> {
  const client = await connect(url);
  try {
    await runLong(client, "begin isolation level repeatable read");
    const result = await use(copyOf(kyselyOver(client, LONG_QUERY_MS)));
    await runLong(client, "commit");
    return result;
  } finally {
    await client.end();
  }
}

export function verifyTables(url: string): Promise<void> {
  return inSnapshot(url, async ({ db }) => {
    for (const { name } of await tablesOf(db))
      await sql`select sum(length(each::text)) from ${sql.table(name)} as each`.execute(db);
  });
}
