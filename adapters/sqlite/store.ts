import { closeSync, openSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { knownVersion, migrate } from "../../src/store/migrate.js";
import type { Store } from "../../src/store/store.js";
import { kyselyOver } from "./driver.js";
import { SharedCommits } from "./shared-commits.js";

/** Opens the store in `file`, creating or migrating it as needed. */
export async function openSqliteStore(file: string): Promise<Store> {
  closeSync(openSync(file, "a", 0o600)); // SQLite gives its side files the same mode
  const database = new Sqlite(file);
  try {
    const db = kyselyOver(database);
    await knownVersion(db);
    database.pragma("journal_mode = WAL");
    database.pragma("synchronous = FULL"); // not remembered by the file
    database.pragma("temp_store = MEMORY");
    database.pragma("busy_timeout = 0"); // SQLite's own waiting would block the event loop
    const commits = new SharedCommits(database);
    const store: Store = {
      db,
      write: (change) => commits.write(() => change(db)),
      async close() {
        await commits.drained();
        database.close();
      },
    };
    await migrate(store);
    return store;
  } catch (error) {
    database.close();
    throw error;
  }
}
