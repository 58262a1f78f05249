import { connect, failedWith } from "./connection.js";

export interface HomeLock {
  release(): void;
}

/**
 * Locks `file`, or returns null if another process's lock is in the way. It is an empty SQLite database, because
 * SQLite's locks work on every system and end with the process, however that ends.
 */
export function lockHome(file: string, mode: "exclusive" | "shared", waitMs: number): HomeLock | null {
  const database = connect(file, { waitMs });
  try {
    database.exec(mode === "exclusive" ? "begin exclusive" : "begin; select * from sqlite_schema");
    return { release: () => void database.close() };
  } catch (error) {
    void database.close();
    if (failedWith(error, /^SQLITE_BUSY/)) return null;
    throw error;
  }
}
