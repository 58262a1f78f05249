import pg from "pg";
import { type BeforeUpgrade, FORMAT, knownVersion, migrate } from "../../src/store/migrate.js";
import type { Store } from "../../src/store/store.js";
import { connectionTo, kyselyOver, reaching } from "./driver.js";
import { createSearchIndex, searchIndex } from "./search-index.js";
import { SharedCommits } from "./shared-commits.js";

/** Opens the store in the database at `url`, creating or migrating it as needed. */
export async function openPostgresStore(
  url: string,
  beforeUpgrade?: BeforeUpgrade,
  format: number = FORMAT,
): Promise<Store> {
  const commits = new SharedCommits(url);
  const readers = new pg.Pool({ ...connectionTo(url), max: 3 }).on("error", () => {}); // it replaces a broken one
  const store: Store = {
    db: kyselyOver(readers),
    write: (change) => commits.write(change),
    index: searchIndex,
    now: () => Date.now() + commits.skewMs,
    scrub: async () => true, // the server's own vacuum does, in its own time
    close: () => Promise.all([commits.close(), readers.end()]).then(() => {}),
  };
  try {
    await commits.open();
    if ((await knownVersion(store.db)) < format) await inTurn(url, () => migrate(store, beforeUpgrade, format));
    await store.write(createSearchIndex);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** Processes that start at once upgrade one at a time, or one would migrate the tables that another is backing up. */
async function inTurn(url: string, upgrade: () => Promise<void>): Promise<void> {
  const client = new pg.Client(connectionTo(url)).on("error", () => {});
  await reaching(client.connect());
  try {
    await reaching(client.query("select pg_advisory_lock(7032)"));
    await upgrade();
  } finally {
    await client.end();
  }
}
