import { closeSync, openSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { type BeforeUpgrade, knownVersion, migrate } from "../../src/store/migrate.js";
import { type Store, StoreUnavailable } from "../../src/store/store.js";
import { kyselyOver } from "./driver.js";
import { createSearchIndex, hasSearchIndex, searchIndexIn } from "./search-index.js";
import { failedWith, SharedCommits } from "./shared-commits.js";

/** Opens the store in `file`, creating or migrating it as needed. */
export async function openSqliteStore(file: string, beforeUpgrade?: BeforeUpgrade, format?: number): Promise<Store> {
  closeSync(openSync(file, "a", 0o600)); // SQLite gives its side files the same mode
  const database = new Sqlite(file);
  try {
    const db = kyselyOver(database);
    await knownVersion(db);
    database.pragma("journal_mode = WAL");
    database.pragma("synchronous = FULL"); // not remembered by the file
    database.pragma("secure_delete = ON"); // what is forgotten must leave the file
    database.pragma("temp_store = MEMORY");
    database.pragma("wal_autocheckpoint = 4000"); // for a load with no lull in it
    database.pragma("busy_timeout = 0"); // SQLite's own waiting would block the event loop
    const commits = new SharedCommits(database);
    const write: Store["write"] = (change) => commits.write(() => change(db));
    await migrate({ db, write }, beforeUpgrade, format);
    if (!hasSearchIndex(database)) await write(async () => createSearchIndex(database));
    return {
      db,
      write,
      index: searchIndexIn(database),
      now: () => Date.now(),
      async scrub() {
        await nextTurn(); // no commit is open across a turn of the event loop
        return database.open && database.pragma("wal_checkpoint(truncate)", { simple: true }) === 0;
      },
      async close() {
        await commits.drained();
        database.close();
      },
    };
  } catch (error) {
    database.close();
    if (!failedWith(error, /^SQLITE_(NOTADB|CORRUPT|FULL|IOERR|READONLY|CANTOPEN)/)) throw error;
    throw new StoreUnavailable(
      `Cannot open ${file}: ${error.message}. Check that its disk has room and is writable. If the file is damaged, put back a copy.`,
    );
  }
}
