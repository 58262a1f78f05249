import { accessSync, closeSync, fsyncSync, openSync, rmSync } from "node:fs";
import { sql } from "kysely";
import { type Text, t, UserError, verbatim } from "../../src/base/index.js";
import type { Db } from "../../src/store/index.js";
import { ROWS_AT_ONCE, type StoreCopy, StoreDamaged, tablesOf, Unwritable } from "../../src/store/index.js";
import { renamePatiently } from "../files/rename.js";
import type { Connection } from "./binding.js";
import { connect, firstValue } from "./connection.js";

const WAIT_MS = 60_000;

async function withStore<T>(
  file: string,
  options: { isReadOnly?: boolean },
  use: (database: Connection) => T,
): Promise<T> {
  accessSync(file); // or it would be created
  const database = connect(file, { waitMs: WAIT_MS, ...options });
  try {
    return use(database);
  } finally {
    await database.close();
  }
}

/** One consistent file, whatever is being written meanwhile. `target` appears whole or not at all. */
export async function copyStore(file: string, target: string): Promise<void> {
  const part = `${target}.part`;
  rmSync(part, { force: true });
  const handle = openSync(part, "wx", 0o600);
  try {
    await withStore(file, { isReadOnly: true }, (database) => database.prepare("vacuum into ?").run([part]));
    fsyncSync(handle);
  } catch (error) {
    closeSync(handle);
    rmSync(part);
    if (error instanceof StoreDamaged) throw error;
    throw new Unwritable(target, error instanceof Unwritable ? error.why : (error as Error).message);
  }
  closeSync(handle);
  renamePatiently(part, target);
}

function verify(database: Connection): void {
  const finding = String(firstValue(database, "pragma integrity_check(1)"));
  if (finding !== "ok") throw new StoreDamaged(database.file, finding.split("\n").at(-1) ?? finding);
}

/** Reads every page, and rejects with `StoreDamaged` if one is spoilt. */
export function verifyFile(file: string): Promise<void> {
  return withStore(file, { isReadOnly: true }, verify);
}

/** What is wrong with a file that should be a store, or null. */
export async function flawIn(file: string): Promise<Text | null> {
  try {
    return await withStore(file, {}, (database) => {
      verify(database);
      return firstValue(database, "select count(*) from sqlite_schema where name in ('meta', 'bubbles')") === 2
        ? null
        : t("它不是人设的数据文件", "it is not a persona's store");
    });
  } catch (error) {
    if (error instanceof StoreDamaged) return t("它已损坏，或者不是数据库", "it is damaged, or is not a database");
    return error instanceof UserError ? error.text : verbatim((error as Error).message);
  }
}

/** Writes the whole store afresh, so that no erased text lingers in a page's slack or in the log. False if a reader held the log. */
export async function rewriteStore(file: string): Promise<boolean> {
  return withStore(file, {}, (database) => {
    database.exec("pragma temp_store = FILE");
    database.exec("vacuum");
    return firstValue(database, "pragma wal_checkpoint(truncate)") === 0;
  });
}

/** `db` must be within one write. */
export function copyOf(db: Db): StoreCopy {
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
