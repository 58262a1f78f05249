import { closeSync, existsSync, openSync, readFileSync, rmSync, truncateSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { connect as connectPostgres } from "../../adapters/postgres/driver.js";
import { connect, firstValue } from "../../adapters/sqlite/connection.js";
import { createLog } from "../../ops/home/logger.js";
import { type Bridge, prepareBridge, until } from "../support/bridge.js";
import { createDatabase, lacksPostgres, startPostgres } from "../support/postgres.js";

async function health({ config }: Bridge) {
  const response = await fetch(`http://127.0.0.1:${Object(config.console).listen}/healthz`);
  return `${response.status} ${Object(await response.json()).status}`;
}

/** Overwrites a table's first page. Returns a function that mends it. */
async function spoil(file: string, table: string) {
  const database = connect(file, { waitMs: 0 });
  const at = 4096 * (Number(firstValue(database, `select rootpage from sqlite_schema where name = '${table}'`)) - 1);
  await database.close();
  const page = readFileSync(file).subarray(at, at + 4096);
  const put = (bytes: Buffer) => {
    const handle = openSync(file, "r+");
    writeSync(handle, bytes, 0, bytes.length, at);
    closeSync(handle);
  };
  put(Buffer.alloc(4096, 0x55));
  return () => put(page);
}

it("a spoilt page shows in /healthz and each command, until the store is whole", async () => {
  const bridge = await prepareBridge();
  await bridge.status();
  const mend = await spoil(join(bridge.home, "persona.db"), "calls");
  for (const command of ["doctor", "status", "backup copy.db"]) {
    const { stdout, stderr, code } = await bridge.run(command);
    expect(stdout + stderr).toMatch(/persona\.db is damaged: .* run "restore"/);
    expect(stdout + stderr).not.toMatch(/ok +store|\n +at /);
    expect(code).toBe(1);
  }

  await bridge.start();
  bridge.qq.private(20001, "在吗");
  await until(async () => (await health(bridge)) === "503 store_damaged");
  await until(() => existsSync(join(bridge.home, "store.damaged")));
  expect(bridge.model.calls).toEqual([]);

  await bridge.stop("SIGTERM");
  mend();
  await bridge.start();
  await until(() => bridge.qq.seen("private:20001").length > 0);
  expect([await health(bridge), (await bridge.status()).alerts]).toEqual(["200 ok", []]);
});

it("a store that is empty or missing in a used home is not made anew, and a backup brings it back", async () => {
  const bridge = await prepareBridge();
  const file = join(bridge.home, "persona.db");
  await bridge.run("backup copy.db");
  for (const lose of [truncateSync, rmSync]) {
    lose(file);
    expect(await bridge.run("start")).toMatchObject({ code: 1, stderr: expect.stringContaining("empty or missing") });
  }
  expect(await bridge.run("restore copy.db --yes")).toMatchObject({ code: 0 });
  await bridge.start();
  if (process.platform === "win32") return; // it cannot delete a file that is open
  rmSync(file);
  await until(async () => (await health(bridge)) === "503 store_lost");
});

it("control characters and direction marks from a chat reach no terminal, and JSON keeps them as escapes", async () => {
  const words = "猫\u001b[2J\u009b\u202eabc\u2066";
  const bridge = await prepareBridge();
  await bridge.start();
  bridge.qq.private(20001, words);
  await until(() => bridge.qq.seen("private:20001").length > 0);
  const { stdout } = await bridge.run("memory search 猫 --conversation qq:private:20001");
  expect(stdout).toContain("猫\ufffd[2J\ufffdabc\n");

  const written = vi.spyOn(process.stdout, "write").mockImplementation(() => true);
  onTestFinished(() => written.mockRestore());
  for (const isForPeople of [false, true]) (await createLog("info", isForPeople)).warn({ words }, words);
  await until(() => written.mock.calls.length === 2);
  const lines = written.mock.calls.map(([line]) => String(line));
  expect(JSON.parse(lines[0])).toMatchObject({ words, msg: words });
  expect(lines.join("")).not.toMatch(/[^\P{Cc}\n]|\p{Bidi_Control}/u);
});

it.skipIf(lacksPostgres)("on PostgreSQL, a spoilt table and an emptied database are told too", async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.remove());
  const bridge = await prepareBridge({ databaseUrl: postgres.url });
  await bridge.run("backup copy.db");
  expect((await bridge.run("doctor")).stdout).toMatch(/ok +store/);

  const client = await connectPostgres(postgres.url);
  await client.query("checkpoint");
  const path = "current_setting('data_directory') || '/' || pg_relation_filepath('calls')";
  const [{ file }] = (await client.query(`select ${path} as file`)).rows;
  await client.end();
  await postgres.stop();
  writeFileSync(file, Buffer.alloc(8192, 0x55));
  await postgres.start();
  expect((await bridge.run("doctor")).stdout).toMatch(/FAIL +store +PostgreSQL is damaged/);

  bridge.configure({ databaseUrl: (await createDatabase(postgres.url)).url });
  expect((await bridge.run("restore mistyped.db --yes")).stderr).toContain("There is no file");
  expect((await bridge.run("status")).stderr).toContain("PostgreSQL is empty or missing");
  expect(await bridge.run("restore copy.db --yes")).toMatchObject({ code: 0 });
  expect(await bridge.status()).toMatchObject({ alerts: [] });
});
