import { createRequire } from "node:module";
import Sqlite from "better-sqlite3";
import { t, UserError } from "../../src/base/index.js";
import { StoreDamaged, Unwritable } from "../../src/store/index.js";
import type { Connection, Options } from "./binding.js";
import { connectFallback } from "./fallback.js";

function connectBetter(file: string, { waitMs, isReadOnly = false }: Options): Connection {
  const database = new Sqlite(file, { timeout: waitMs, readonly: isReadOnly });
  return {
    file,
    isOpen: () => database.open,
    inTransaction: () => database.inTransaction,
    exec: (sql) => void database.exec(sql),
    prepare(sql) {
      const statement = database.prepare<unknown[], unknown[]>(sql);
      const columns = statement.reader ? statement.raw().columns() : [];
      return {
        columns: columns.map(({ name }) => name),
        run: (parameters = []) => statement.run(...parameters),
        rows: (parameters = []) => statement.all(...parameters),
      };
    },
    close: async () => void database.close(),
  };
}

function chooseBinding(): typeof connectBetter {
  // Before Node-API 10, which came with Node 22.14, loading better-sqlite3's binary crashes the process.
  if (Number(process.versions.napi) >= 10) {
    try {
      new Sqlite(":memory:").close();
      return connectBetter;
    } catch {
      // Its Linux binaries need a newer glibc than the other's.
    }
  }
  try {
    const { DatabaseSync } = createRequire(import.meta.url)("@photostructure/sqlite");
    return (file, options) => connectFallback(DatabaseSync, file, options);
  } catch (error) {
    const [why] = String(error).split("\n", 1);
    throw new UserError(
      t(`这个系统上无法加载 SQLite（${why}）。`, `SQLite cannot be loaded on this system (${why}).`),
      t(
        "请在 Windows、macOS 或较新的 Linux 上使用 x64 或 arm64 的 Node 24，然后重新安装。",
        "Use Node 24 for x64 or arm64, on Windows, macOS or a recent Linux, and install again.",
      ),
    );
  }
}

let binding: typeof connectBetter | undefined;

function explained<T>(file: string, use: () => T): T {
  try {
    return use();
  } catch (error) {
    if (failedWith(error, /^SQLITE_(CORRUPT|NOTADB)/)) throw new StoreDamaged(file, error.message);
    if (failedWith(error, /^SQLITE_(FULL|IOERR|READONLY|CANTOPEN|NOMEM)/)) throw new Unwritable(file, error.message);
    throw error;
  }
}

/** Creates `file` if it is missing. A fault of the file or its disk is thrown as a `StoreUnavailable`, whatever meets it. */
export function connect(file: string, options: Options): Connection {
  const database = explained(file, () => {
    binding ??= chooseBinding();
    return binding(file, options);
  });
  return {
    ...database,
    exec: (sql) => explained(file, () => database.exec(sql)),
    prepare(sql) {
      const { columns, run, rows } = explained(file, () => database.prepare(sql));
      return {
        columns,
        run: (parameters) => explained(file, () => run(parameters)),
        rows: (parameters) => explained(file, () => rows(parameters)),
      };
    },
  };
}

/** The first column of the first row. */
export function firstValue(database: Connection, sql: string): unknown {
  return database.prepare(sql).rows()[0]?.[0];
}

export function failedWith(error: unknown, codes: RegExp): error is Error {
  return error instanceof Sqlite.SqliteError && codes.test(error.code);
}
