import {
  HandleEmptyInListsPlugin,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  replaceWithNoncontingentExpression,
} from "kysely";
import pg from "pg";
import { driverOver } from "../../src/store/driver.js";
import { type Db, StoreUnavailable } from "../../src/store/store.js";

const { INT8, NUMERIC } = pg.types.builtins;

export function connectionTo(url: string): pg.ClientConfig {
  const types = new pg.TypeOverrides();
  // Every integer that is stored is a safe one.
  for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);
  return {
    connectionString: url,
    types,
    connectionTimeoutMillis: 5000,
    keepAlive: true,
    // The system's default would wait two hours for a machine that vanished in the middle of a query.
    keepAliveInitialDelayMillis: 5000,
    application_name: "persona-bridge",
  };
}

/** The connection is gone, or the server cannot serve just now. It names the cause and never the address. */
export class Unreachable extends StoreUnavailable {
  constructor(cause: string) {
    super(`PostgreSQL cannot be used: ${cause}. Check that it is running and has room, and that databaseUrl is right.`);
  }
}

/** By SQLSTATE: the connection, the login, a missing database, resources, a shutdown, a transaction left idle, the disk. */
const OUTAGE = /^(08|28|3D|53|57|25P03|25006|58)/;

/** Runs a request to the server. An error of the request's own is left as it is. */
export async function reaching<T>(request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof pg.DatabaseError && !OUTAGE.test(error.code ?? "")) throw error;
    throw new Unreachable((error as Error).message || ((error as NodeJS.ErrnoException).code ?? "no answer"));
  }
}

const names = new Map<string, string>();

/** Each statement is prepared once on each connection. */
export function kyselyOver(client: Pick<pg.Pool, "query"> | pg.Client): Db {
  const driver = driverOver(async (text, parameters) => {
    const name = names.get(text) ?? `s${names.size}`;
    names.set(text, name);
    // PostgreSQL's text cannot hold a NUL, and a nickname can.
    const values = parameters.map((it) => (typeof it === "string" ? it.replaceAll("\0", "\ufffd") : it));
    return (await reaching(client.query({ name, text, values }))).rows;
  });
  return new Kysely({
    // SQLite takes `in ()`, and PostgreSQL does not.
    plugins: [new HandleEmptyInListsPlugin({ strategy: replaceWithNoncontingentExpression })],
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new PostgresAdapter(),
      createQueryCompiler: () => new PostgresQueryCompiler(),
      createIntrospector: (db) => new PostgresIntrospector(db),
    },
  });
}
