import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { sql } from "kysely";
import { expect, it, onTestFinished } from "vitest";
import { openSqliteStore } from "../../../adapters/sqlite/store.js";
import { storeId } from "../../../src/store/migrate.js";
import { scratchFolder } from "../../support/folder.js";

async function open(file = join(scratchFolder(), "persona.db")) {
  const store = await openSqliteStore(file);
  onTestFinished(() => store.close());
  const put = (endpoint) => (db) => db.insertInto("pauses").values({ endpoint, until: 0 }).execute();
  const kept = async () =>
    (await store.db.selectFrom("pauses").select("endpoint").execute()).map((row) => row.endpoint);
  return { file, store, put, kept };
}

it("keeps its id, and flushes every commit, when it is opened again", async () => {
  const first = await open();
  const { store } = await open(first.file);
  expect(await storeId(store)).toBe(await storeId(first.store));
  expect((await sql`pragma synchronous`.execute(store.db)).rows).toEqual([{ synchronous: 2 }]);
});

it("refuses a newer version's store, and leaves every byte of it", async () => {
  const { file, store } = await open();
  await store.write((db) => db.updateTable("meta").set("value", "999").where("key", "=", "version").execute());
  await store.close();
  const before = readFileSync(file);
  await expect(openSqliteStore(file)).rejects.toThrow(/format 999.*Update persona-bridge/);
  expect(readFileSync(file).equals(before)).toBe(true);
});

it("gives concurrent writes one commit, and undoes only the one that fails", async () => {
  const { file, store, put, kept } = await open();
  const outside = new Sqlite(file, { readonly: true });
  onTestFinished(() => void outside.close());
  const results = await Promise.allSettled([
    store.write(put("a")),
    store.write((db) => put("b")(db).then(() => Promise.reject(new Error("no")))),
    store.write(async (db) => {
      await put("c")(db);
      return outside.prepare("select * from pauses").all();
    }),
  ]);
  expect(results).toMatchObject([{ status: "fulfilled" }, { status: "rejected" }, { value: [] }]);
  expect(await kept()).toEqual(["a", "c"]);
});

it("waits out another process's write lock without blocking, and keeps the order", async () => {
  const { file, store, put, kept } = await open();
  const other = new Sqlite(file).exec("begin immediate");
  const writes = [store.write(put("b")), store.write(put("a"))];
  for (let turns = 0; turns < 50; turns++) await nextTurn();
  expect(await kept()).toEqual([]);
  other.exec("commit").close();
  await Promise.all(writes);
  expect((await sql`select endpoint from pauses order by rowid`.execute(store.db)).rows).toEqual([
    { endpoint: "b" },
    { endpoint: "a" },
  ]);
});
