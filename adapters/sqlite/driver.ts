import type { Database } from "better-sqlite3";
import {
  type DatabaseConnection,
  type Driver,
  Kysely,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from "kysely";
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

/** Kysely's own driver prepares every statement anew and queues callers behind a mutex. This one does neither. */
export function kyselyOver(database: Database): Db {
  const prepared = new Map<string, Prepared>();
  const connection: DatabaseConnection = {
    async executeQuery<Row>({ sql, parameters }: { sql: string; parameters: readonly unknown[] }) {
      let run = prepared.get(sql);
      if (!run) {
        run = prepare(database, sql);
        prepared.set(sql, run);
      }
      return { rows: run(parameters) as Row[] };
    },
    streamQuery: unsupported,
  };
  const driver: Driver = {
    init: async () => {},
    acquireConnection: async () => connection,
    releaseConnection: async () => {},
    destroy: async () => {},
    beginTransaction: unsupported,
    commitTransaction: unsupported,
    rollbackTransaction: unsupported,
  };
  return new Kysely({
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
    },
  });
}

function unsupported(): never {
  throw new Error("Use Store.write for a transaction, and a limit in place of a stream");
}
