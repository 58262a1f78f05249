import type { DatabaseConnection, Driver } from "kysely";

function unsupported(): never {
  throw new Error("Use Store.write for a transaction, and a limit in place of a stream");
}

/** Kysely's own drivers prepare every statement anew and queue callers for a connection. A store does both itself. */
export function driverOver(run: (sql: string, parameters: readonly unknown[]) => object[] | Promise<object[]>): Driver {
  const connection: DatabaseConnection = {
    executeQuery: async <Row>({ sql, parameters }: { sql: string; parameters: readonly unknown[] }) => ({
      rows: (await run(sql, parameters)) as Row[],
    }),
    streamQuery: unsupported,
  };
  return {
    init: async () => {},
    acquireConnection: async () => connection,
    releaseConnection: async () => {},
    destroy: async () => {},
    beginTransaction: unsupported,
    commitTransaction: unsupported,
    rollbackTransaction: unsupported,
  };
}
