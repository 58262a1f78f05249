import { type Expression, PostgresAdapter, type SqlBool, sql } from "kysely";
import type { Db } from "../store.js";

const TYPES = { text: "text", int: "bigint", real: "double precision" } as const;

/** `id` is a generated key that is never reused. A trailing `?` allows null. */
type Column = "id" | `${keyof typeof TYPES}${"" | "?"}`;

/** Keeps migrations to the few types that every supported database has. */
export async function createTable(
  db: Db,
  name: string,
  columns: Record<string, Column>,
  key?: string[],
): Promise<void> {
  let table = db.schema.createTable(name);
  for (const [column, kind] of Object.entries(columns)) {
    if (kind === "id") {
      table = isPostgres(db)
        ? table.addColumn(column, "bigserial", (it) => it.primaryKey())
        : table.addColumn(column, "integer", (it) => it.primaryKey().autoIncrement());
    } else {
      table = table.addColumn(column, typeOf(db, kind), (it) => (kind.endsWith("?") ? it : it.notNull()));
    }
  }
  await (key ? table.addPrimaryKeyConstraint(`${name}Key`, key as never[]) : table).execute();
}

/** A query uses a partial index only if it repeats `where` as a literal. */
export async function createIndex(
  db: Db,
  name: string,
  table: string,
  columns: string[],
  where?: string,
): Promise<void> {
  const index = db.schema.createIndex(name).on(table).columns(columns);
  await (where ? index.where(sql.raw<SqlBool>(where)) : index).execute();
}

/** A column that allows no null needs the value that existing rows get. */
export async function addColumns(
  db: Db,
  table: string,
  columns: Record<string, [Exclude<Column, "id">, (string | number)?]>,
): Promise<void> {
  for (const [column, [kind, initial]] of Object.entries(columns)) {
    await db.schema
      .alterTable(table)
      .addColumn(column, typeOf(db, kind), (it) => (initial === undefined ? it : it.notNull().defaultTo(initial)))
      .execute();
  }
}

function isPostgres(db: Db): boolean {
  return db.getExecutor().adapter instanceof PostgresAdapter;
}

/** Text sorts by its bytes in both databases, whatever the server's locale. */
function typeOf(db: Db, kind: Exclude<Column, "id">): Expression<unknown> {
  const type = TYPES[kind.replace("?", "") as keyof typeof TYPES];
  return sql.raw(type === "text" && isPostgres(db) ? 'text collate "C"' : type);
}
