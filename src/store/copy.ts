import { hash } from "node:crypto";
import type { Kysely, TableMetadata } from "kysely";
import { t, UserError } from "../base/text.js";
import type { Db } from "./store.js";

/** Few enough that the widest table's values fit one statement, and that the largest rows fit in memory. */
export const ROWS_AT_ONCE = 100;

/** A whole store within one transaction, as a copy needs it. */
export interface StoreCopy {
  db: Db;
  /** In any order. */
  rows(table: string): AsyncIterable<object[]>;
  /** The highest id that a table has ever given out, since none may be used again. */
  lastId(table: string): Promise<number>;
  setLastId(table: string, id: number): Promise<void>;
  /** Empties every table, and the search index. */
  clear(): Promise<void>;
}

/** Those that the migrations made. The search index and the record of commits are each database's own. */
export async function tablesOf(db: Db): Promise<TableMetadata[]> {
  return (await db.introspection.getTables()).filter(({ name }) => !/^(search(_\w+)?|commits)$/.test(name));
}

/** The same for the same rows in any order. */
function digestOf(rows: readonly object[]): bigint {
  const canonical = (row: object): string =>
    JSON.stringify(row, Object.keys(row).sort()).replaceAll("\\u0000", "\ufffd");
  return rows.reduce((sum, row) => sum + BigInt(`0x${hash("sha256", canonical(row), "hex")}`), 0n);
}

/**
 * Makes `to` hold what `from` holds, and reads it back to be sure. Both must have the same format. The search index is
 * left empty, for `reindex`. Returns the number of rows.
 */
export async function copyRows(from: StoreCopy, to: StoreCopy): Promise<number> {
  const db = to.db as unknown as Kysely<Record<string, object>>;
  let count = 0;
  await to.clear();
  for (const { name, columns } of await tablesOf(to.db)) {
    let difference = 0n;
    for await (const rows of from.rows(name)) {
      await db.insertInto(name).values(rows).execute();
      difference += digestOf(rows);
      count += rows.length;
    }
    for await (const rows of to.rows(name)) difference -= digestOf(rows);
    if (difference !== 0n)
      throw new UserError(
        t(
          `表 ${name} 的副本与原表不一致，所以没有保留。`,
          `The copy of the table ${name} differs from the original, so it was not kept.`,
        ),
      );
    if (columns.some(({ isAutoIncrementing }) => isAutoIncrementing)) await to.setLastId(name, await from.lastId(name));
  }
  await to.db
    .insertInto("meta")
    .values({ key: "unindexed", value: "" })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return count;
}
