import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { connect } from "../../adapters/sqlite/connection.js";
import { readJournal } from "../../ops/home/journal.js";
import { FORMAT } from "../../src/store/migrate.js";
import { API_KEY, prepareBridge, TOKEN } from "../support/bridge.js";

const HOMES = fileURLToPath(new URL("../fixtures/homes", import.meta.url));
const PAGE = "vault/groups/qq-500/sections/code.md";

async function bridgeInCopyOf(name) {
  const bridge = await prepareBridge();
  const { home, config, model } = bridge;
  cpSync(join(HOMES, name), home, { recursive: true });
  writeFileSync(join(home, "persona.db"), gunzipSync(readFileSync(join(home, "persona.db.gz"))));
  const variables = {
    MODEL_URL: model.baseUrl,
    API_KEY,
    QQ_LISTEN: config.connectors[0].listen,
    QQ_TOKEN: TOKEN,
    CONSOLE_LISTEN: Object(config.console).listen,
    CONSOLE_TOKEN: "console-token",
  };
  const lines = Object.entries(variables).map(([key, value]) => `${key}=${value}`);
  writeFileSync(join(home, ".env"), lines.join("\n"));
  return bridge;
}

/** By table, without the format's own number or the search index, which a newer program may build afresh. */
async function rowsIn(file) {
  const db = connect(file, { waitMs: 5000 });
  const all = (sql) => {
    const { columns, rows } = db.prepare(sql);
    return rows().map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])));
  };
  const tables = all("pragma table_list").filter(({ name }) => !/^(sqlite_|search|meta$)/.test(String(name)));
  const rows = Object.fromEntries(tables.map(({ name }) => [name, all(`select * from "${name}"`)]));
  await db.close();
  return rows;
}

it("today's format has a fixture home, as test/fixtures/README.md describes", () => {
  expect(readdirSync(HOMES)).toContain(`format-${FORMAT}`);
});

it.each(readdirSync(HOMES))("a home of %s opens whole, and its persona carries on", async (name) => {
  const bridge = await bridgeInCopyOf(name);
  const { home, qq, model } = bridge;
  const before = await rowsIn(join(home, "persona.db"));

  expect(await bridge.status()).toMatchObject({
    muted: true,
    messages: { accepted: 67, pending: 1 },
    outbox: { delivered: 42, unknown: 1, failed: 1 },
    turns: { failed: 1 },
  });
  // A migration may add tables and columns.
  expect(await rowsIn(join(home, "persona.db"))).toMatchObject(before);
  expect(existsSync(join(home, "backups"))).toBe(name !== `format-${FORMAT}`);
  const journal = readJournal(home);
  const sinceMute = journal.slice(journal.findIndex((entry) => "muted" in entry));
  expect(sinceMute.slice(0, 2)).toMatchObject([{ muted: true }, { forget: { conversation: "qq:private:30001" } }]);
  expect((await bridge.run("memory search 冰箱 --conversation qq:group:500")).stdout).toMatch(/^r\d+ .*冰箱顶上/m);
  expect(await bridge.run("diary verify")).toMatchObject({ code: 0 });

  writeFileSync(join(home, PAGE), readFileSync(join(home, PAGE), "utf8").replace("冰箱顶上", "书柜顶上"));
  await bridge.start();
  qq.private(20001, "好久不见");
  await qq.sees("private:20001", "嗯");
  const [earlier] = before.bubbles.filter(({ conversation }) => conversation === "qq:private:20001").slice(-1);
  expect(JSON.stringify(model.calls)).toContain(earlier.text);
  const saidBefore = before.bubbles.map(({ text }) => text);
  expect(qq.sends.filter(({ text }) => saidBefore.includes(text))).toEqual([]);
  expect((await bridge.run("memory search 书柜")).stdout).toMatch(/^r\d+ .*书柜顶上/m);
});
