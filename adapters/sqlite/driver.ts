import type { Database } from "better-sqlite3";
import { Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from "kysely";
import { driverOver } from "../../src/store/driver.js";
import { DIRECT, type Prepared } from "../../src/store/statement.js";
import type { Db } from "../../src/store/store.js";

function prepare(database: Database, sql: string): Prepared {
  // SQLite plans a statement afresh each time that a bare parameter is bound to its limit.
  const statement = database.prepare<unknown[], unknown[]>(sql.replaceAll(" limit ?", " limit ? + 0"));
  if (!statement.reader) return (parameters) => statement.run(...parameters) && [];
  // An object literal is several times quicker than the binding's objects, or a loop over the names.
  const fields = statement
    .raw()
    .columns()
    .map(({ name }, at) => `${JSON.stringify(name)}: values[${at}]`);
  const toRow = new Function("values", `return { ${fields.join()} }`) as (values: unknown[]) => object;
  return (parameters) => statement.all(...parameters).map(toRow);
}

/** Each length of an `in` list is a statement of its own. Those still in use are soon prepared again. */
const MAX_PREPARED = 500;

export function kyselyOver(database: Database): Db {
  const prepared = new Map<string, Prepared>();
  const driver = driverOver((sql, parameters) => {
    let run = prepared.get(sql);
    if (!run) {
      if (prepared.size === MAX_PREPARED) prepared.clear();
      run = prepare(database, sql);
      prepared.set(sql, run);
    }
    return run(parameters);
  });
  const db: Db = new Kysely({
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
    },
  });
  DIRECT.set(db, (sql) => prepare(database, sql));
  return db;
}
