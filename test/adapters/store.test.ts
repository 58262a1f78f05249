import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { sql } from "kysely";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { openPostgresStore } from "../../adapters/postgres/store.js";
import { openSqliteStore } from "../../adapters/sqlite/store.js";
import { openStore, storeFile } from "../../ops/stores.js";
import { FORMAT, knownVersion, storeId } from "../../src/store/migrate.js";
import { scratchFolder } from "../support/folder.js";
import { lacksPostgres, scratchDatabase, startPostgres } from "../support/postgres.js";
import { later } from "../support/stand-ins.js";

let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  if (!lacksPostgres) postgres = await startPostgres();
});
afterAll(() => postgres?.remove());

const inFolder = async () => ({ folder: scratchFolder() });
const inDatabase = async () => ({ folder: scratchFolder(), databaseUrl: await scratchDatabase(postgres.url) });
const put = (endpoint) => (db) => db.insertInto("pauses").values({ endpoint, until: 0 }).execute();
const kept = async ({ db }) =>
  (await db.selectFrom("pauses").select("endpoint").orderBy("endpoint").execute()).map((row) => row.endpoint);

async function open(place) {
  const store = await openStore(place);
  onTestFinished(() => store.close());
  return store;
}

for (const [name, somewhere, isLacking] of [
  ["SQLite", inFolder, false],
  ["PostgreSQL", inDatabase, lacksPostgres],
] as const) {
  describe.skipIf(isLacking)(`a store in ${name}`, () => {
    it("is made once by two processes at once, undoes only the write that fails, and loses no update", async () => {
      const place = await somewhere();
      const [one, other] = await Promise.all([open(place), open(place)]);
      expect(await storeId(one)).toBe(await storeId(other));
      const results = await Promise.allSettled([
        one.write(put("a")),
        one.write((db) => put("b")(db).then(() => put("a")(db))),
        one.write((db) => put("c")(db).then(() => (name === "SQLite" ? [] : kept(other)))),
      ]);
      expect(results).toMatchObject([{ status: "fulfilled" }, { status: "rejected" }, { value: [] }]);
      expect(await kept(other)).toEqual(["a", "c"]);

      const count = async (db) => {
        const { wokeAt } = await db.selectFrom("life").select("wokeAt").executeTakeFirst();
        await db
          .updateTable("life")
          .set({ wokeAt: wokeAt + 1 })
          .execute();
        return wokeAt;
      };
      const seen = await Promise.all(
        [one, other].map((store) => Promise.all(Array.from({ length: 50 }, () => store.write(count)))),
      );
      expect(new Set(seen.flat()).size).toBe(100);
      for (const each of seen) expect(each).toEqual(each.toSorted((a, b) => a - b));
    });

    it("finds documents by token or prefix, newest first, until they are removed", async () => {
      const { index, db, write } = await open(await somewhere());
      const documents = [["s橘猫", "s猫"], ["s橘子"], ["t橘猫"], ["s橘猫", "s橘子"]].map((tokens, n) => ({
        id: n + 1,
        tokens,
      }));
      await write((it) => index.add(it, documents));
      expect(await index.find(db, ["s橘猫", "t橘猫"], false, 10)).toEqual([4, 3, 1]);
      expect([await index.find(db, ["s橘"], true, 2), await index.find(db, ["s橘"], false, 2)]).toEqual([[4, 2], []]);
      await write((it) => index.remove(it, [4, 99]));
      expect(await index.find(db, ["s橘"], true, 10)).toEqual([2, 1]);
    });

    it("refuses a newer format", async () => {
      const place = await somewhere();
      await (await open(place)).write((db) =>
        db.updateTable("meta").set("value", "999").where("key", "=", "version").execute(),
      );
      await expect(openStore(place)).rejects.toThrow(/format 999.*Update persona-bridge/);
    });

    it("is backed up as it was before it is migrated", async () => {
      const place = await somewhere();
      const old = await ("databaseUrl" in place
        ? openPostgresStore(String(place.databaseUrl), undefined, 4)
        : openSqliteStore(storeFile(place.folder), undefined, 4));
      await old.write(put("a")).finally(() => old.close());
      const told = vi.spyOn(console, "error").mockImplementation(() => {});
      onTestFinished(() => told.mockRestore());
      const store = await open(place);
      const [file, ...others] = readdirSync(join(place.folder, "backups"));
      const backup = await openSqliteStore(join(place.folder, "backups", file), undefined, 4);
      onTestFinished(() => backup.close());
      expect([await knownVersion(store.db), await knownVersion(backup.db), others]).toEqual([FORMAT, 4, []]);
      expect([await kept(store), await kept(backup)]).toEqual([["a"], ["a"]]);
      expect(told).toHaveBeenCalledWith(expect.stringContaining(file));
    });
  });
}

describe("SQLite", () => {
  it("flushes every commit when it is opened again, and leaves every byte of a newer format", async () => {
    const place = await inFolder();
    await (await open(place)).close();
    const store = await open(place);
    expect((await sql`pragma synchronous`.execute(store.db)).rows).toEqual([{ synchronous: 2 }]);
    await store.write((db) => db.updateTable("meta").set("value", "999").where("key", "=", "version").execute());
    await store.close();
    const before = readFileSync(storeFile(place.folder));
    await expect(openStore(place)).rejects.toThrow("format 999");
    expect(readFileSync(storeFile(place.folder)).equals(before)).toBe(true);
  });

  it("waits out another process's write lock without blocking, and gives the waiting writes one commit", async () => {
    const place = await inFolder();
    const store = await open(place);
    const other = new Sqlite(storeFile(place.folder)).exec("begin immediate");
    onTestFinished(() => void other.close());
    const writes = [store.write(put("b")), store.write(async () => other.prepare("select * from pauses").all())];
    for (let turns = 0; turns < 50; turns++) await nextTurn();
    expect(await kept(store)).toEqual([]);
    other.exec("commit");
    expect([(await Promise.all(writes))[1], await kept(store)]).toEqual([[], ["b"]]);
  });
});

describe.skipIf(lacksPostgres)("PostgreSQL", () => {
  it.each(["before", "after"])("makes a write once when the connection is cut %s its commit arrives", async (when) => {
    const target = new URL((await inDatabase()).databaseUrl);
    let isArmed = false;
    const relay = createServer((client) => {
      const server = connect(Number(target.port), "127.0.0.1");
      for (const socket of [client, server]) socket.on("error", () => {}).on("close", () => server.end());
      server.pipe(client);
      client.on("data", (data) => {
        const isCut = isArmed && data.includes("insert into commits");
        if (!isCut || when === "after") server.write(data);
        if (!isCut) return;
        isArmed = false;
        client.destroy();
      });
    });
    await once(relay.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void relay.close());
    const databaseUrl = Object.assign(new URL(target), { port: (relay.address() as AddressInfo).port }).href;
    const store = await open({ folder: scratchFolder(), databaseUrl });
    let runs = 0;
    isArmed = true;
    await store.write((db) => put(`run ${++runs}`)(db));
    expect(await kept(store)).toEqual([when === "after" ? "run 1" : "run 2"]);
  });

  it("takes the lock from a process that freezes with it, whose write then runs again", async () => {
    const place = await inDatabase();
    const [frozen, other] = [await open(place), await open(place)];
    const [holding, thaw] = [later(), later()];
    const write = frozen.write(async (db) => {
      const before = await kept({ db });
      holding.give();
      await thaw;
      return put(`after ${before}`)(db);
    });
    await holding;
    await other.write(put("b"));
    thaw.give();
    await write;
    expect(await kept(other)).toEqual(["after b", "b"]);
  });

  it("is backed up and migrated by one of the processes that start at once", async () => {
    const place = await inDatabase();
    await (await openPostgresStore(place.databaseUrl, undefined, 4)).close();
    const told = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => told.mockRestore());
    const stores = await Promise.all([open(place), open(place), open(place)]);
    expect(await Promise.all(stores.map(({ db }) => knownVersion(db)))).toEqual([FORMAT, FORMAT, FORMAT]);
    expect(readdirSync(join(place.folder, "backups"))).toHaveLength(1);
  });

  it("goes by the server's clock, takes a NUL, and names a fault without the password", async () => {
    const place = await inDatabase();
    const real = Date.now;
    const wrong = vi.spyOn(Date, "now").mockImplementation(() => real() + 3_600_000);
    onTestFinished(() => wrong.mockRestore());
    const store = await open(place);
    expect(Math.abs(store.now() - real())).toBeLessThan(60_000);
    await store.write(put("a\0b"));
    expect(await kept(store)).toEqual(["a\ufffdb"]);
    const databaseUrl = postgres.url.replace("@", ":hunter2@").replace(/postgres$/, "none");
    await expect(openStore({ ...place, databaseUrl })).rejects.toThrow(
      /^(?!.*hunter2).*"none" does not exist.*databaseUrl/,
    );
  });
});
