import type { Database } from "better-sqlite3";
import { Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from "kysely";
import { driverOver } from "../../src/store/driver.js";
import type { Db } from "../../src/store/store.js";

type Prepared = (parameters: readonly unknown[]) => object[];

/** Rows are read as arrays and named here, which takes half the time that the binding needs to make objects. */
function prepare(database: Database, sql: string): Prepared {
  const statement = database.prepare<unknown[], unknown[]>(sql);
  if (!statement.reader) return (parameters) => statement.run(parameters) && [];
  const names = statement
    .raw()
    .columns()
    .map(({ name }) => name);
  const blank = Object.fromEntries(names.map((name) => [name, null]));
  return (parameters) =>
    statement.all(parameters).map((values) => {
      const row: Record<string, unknown> = { ...blank };
      for (let at = 0; at < names.length; at++) row[names[at] as string] = values[at];
      return row;
    });
}

export function kyselyOver(database: Database): Db {
  const prepared = new Map<string, Prepared>();
  const driver = driverOver((sql, parameters) => {
    let run = prepared.get(sql);
    if (!run) {
      run = prepare(database, sql);
      prepared.set(sql, run);
    }
    return run(parameters);
  });
  return new Kysely({
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
    },
  });
}
