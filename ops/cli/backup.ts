import { chmodSync, copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { copyStore, flawIn, rewriteStore } from "../../adapters/sqlite/copies.js";
import { lockHome } from "../../adapters/sqlite/home-lock.js";
import { openSqliteStore } from "../../adapters/sqlite/store.js";
import { loadConfig, settingsOf } from "../../config/load.js";
import { adoptRestored } from "../../src/memory/restore.js";
import { Refusal } from "../../src/refusal.js";
import { clearVault, homeFolder, inHome, LOCKS, storeFile, syncVault, transactionsOf, userPath } from "../home.js";
import { readJournal } from "../journal.js";
import { confirm } from "./asking.js";

export function backup(name: string): Promise<void> {
  return inHome(async (home) => {
    const target = userPath(name);
    const isOurs =
      resolve(dirname(target)) === home.folder &&
      /^(persona\.db|config\.yaml|\.env|journal\.jsonl|\w+\.lock)(-|$)/.test(basename(target));
    if (isOurs) throw new Refusal(`${target} is one of the home's own files. Choose another name.`);
    mkdirSync(dirname(target), { recursive: true });
    await syncVault(home);
    copyStore(storeFile(home.folder), target);
    console.log(`Wrote ${target}. It holds every chat, and not config.yaml.`);
  });
}

const SIDE_FILES = ["-wal", "-shm"];

/** All the work is done on a copy. The store that it replaces goes only in the last step, a rename. */
export async function restore(name: string, { yes }: { yes?: boolean }): Promise<void> {
  const [folder, source] = [homeFolder(), userPath(name)];
  const config = loadConfig(folder);
  const locks = LOCKS.map((lock) => lockHome(join(folder, lock), "exclusive", 1000));
  const [file, copy] = [storeFile(folder), `${storeFile(folder)}.restoring`];
  const discardCopy = (): void => ["", ...SIDE_FILES].forEach((suffix) => void rmSync(copy + suffix, { force: true }));
  try {
    if (locks.includes(null)) throw new Refusal("The bridge or a chat is running in this home. Stop it first.");
    if (!existsSync(source)) throw new Refusal(`There is no file ${source}.`);
    discardCopy();
    copyFileSync(source, copy);
    chmodSync(copy, 0o600);
    const flaw = flawIn(copy);
    if (flaw) throw new Refusal(`${source} cannot be restored: ${flaw}. Nothing was changed.`);
    if (!yes && !(await confirm("Replace all that is stored with this backup?")))
      throw new Refusal("Nothing was changed. Add --yes to restore it.");

    const store = await openSqliteStore(copy);
    const journal = readJournal(folder);
    await transactionsOf({ folder, config, store, settings: settingsOf(config) })
      .run((tx) => adoptRestored({ ...tx, journal() {} }, journal))
      .finally(() => store.close());
    rewriteStore(copy);
    // Opening the old store folds its log into it. A log left beside the new one would corrupt that.
    if (existsSync(file)) flawIn(file);
    for (const suffix of SIDE_FILES) rmSync(file + suffix, { force: true });
    renameSync(copy, file);
    clearVault(folder);
    await inHome(syncVault);
    console.log("Restored. What was forgotten stays forgotten, and no earlier message will be answered.");
  } finally {
    if (!locks.includes(null)) discardCopy();
    for (const lock of locks) lock?.release();
  }
}
