import { closeSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { sql } from "kysely";
import { Refusal } from "../../src/refusal.js";
import { type Ledger, ROWS_AT_ONCE, tablesOf } from "../../src/store/copy.js";
import type { Db } from "../../src/store/store.js";

const WAIT_MS = 60_000;

function using<T>(file: string, options: Sqlite.Options, use: (database: Sqlite.Database) => T): T {
  const database = new Sqlite(file, { fileMustExist: true, timeout: WAIT_MS, ...options });
  try {
    return use(database);
  } finally {
    database.close();
  }
}

/** One consistent file, whatever is being written meanwhile. `target` appears whole or not at all. */
export function copyStore(file: string, target: string): void {
  const part = `${target}.part`;
  rmSync(part, { force: true });
  const handle = openSync(part, "wx", 0o600);
  try {
    using(file, { readonly: true }, (database) => database.prepare("vacuum into ?").run(part));
    fsyncSync(handle);
  } catch (error) {
    closeSync(handle);
    rmSync(part);
    throw new Refusal(`Cannot write ${target}: ${(error as Error).message}.`);
  }
  closeSync(handle);
  renameSync(part, target);
}

/** What is wrong with a file that should be a store, or null. */
export function flawIn(file: string): string | null {
  try {
    return using(file, {}, (database) => {
      if (database.pragma("integrity_check(1)", { simple: true }) !== "ok") return "it is damaged";
      return database.prepare("select 1 from sqlite_schema where name in ('meta', 'bubbles')").all().length === 2
        ? null
        : "it is not a persona's store";
    });
  } catch (error) {
    return (error as Error).message;
  }
}

/** Writes the whole store afresh, so that no erased text lingers in a page's slack or in the log. False if a reader held the log. */
export function rewriteStore(file: string): boolean {
  return using(file, {}, (database) => {
    database.pragma("temp_store = FILE");
    database.exec("vacuum");
    return database.pragma("wal_checkpoint(truncate)", { simple: true }) === 0;
  });
}

/** `db` must be within one write. */
export function ledgerOf(db: Db): Ledger {
  return {
    db,
    async *rows(table) {
      for (let after = Number.MIN_SAFE_INTEGER; ; ) {
        const { rows } = await sql<{ _place: number }>`
          select rowid as _place, * from ${sql.table(table)} where rowid > ${after} order by rowid limit ${ROWS_AT_ONCE}`.execute(
          db,
        );
        if (rows.length === 0) return;
        after = rows.at(-1)?._place ?? 0;
        yield rows.map(({ _place, ...row }) => row);
      }
    },
    async lastId(table) {
      return (
        (await sql<{ seq: number }>`select seq from sqlite_sequence where name = ${table}`.execute(db)).rows[0]?.seq ??
        0
      );
    },
    async setLastId(table, id) {
      await sql`delete from sqlite_sequence where name = ${table}`.execute(db);
      await sql`insert into sqlite_sequence values (${table}, ${BigInt(id)})`.execute(db);
    },
    async clear() {
      for (const { name } of [...(await tablesOf(db)), { name: "search" }])
        await sql`delete from ${sql.table(name)}`.execute(db);
    },
  };
}
