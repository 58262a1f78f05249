import { chmodSync, copyFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { renamePatiently } from "../../../adapters/files/rename.js";
import { flawIn, rewriteStore } from "../../../adapters/sqlite/copies.js";
import { openSqliteStore } from "../../../adapters/sqlite/store.js";
import { loadConfig } from "../../../config/load.js";
import type { Text } from "../../../src/base/index.js";
import { t, UserError } from "../../../src/base/index.js";
import { isAnyRunning } from "../../../src/chat/index.js";
import { adoptRestored } from "../../../src/forget/index.js";
import type { Store } from "../../../src/store/index.js";
import { type JournalEntry, missingFrom, storedJournal, storeId } from "../../../src/store/index.js";
import { clearVault, engineOf, homeFolder, inHome, syncVault, userPath, whileStopped } from "../../home/home.js";
import { journalIn, readJournal } from "../../home/journal.js";
import { print } from "../../home/language.js";
import { engineSettings } from "../../home/settings.js";
import {
  backUp,
  loadInto,
  openDatabase,
  openStore,
  removeStore,
  SIDE_FILES,
  StoreLost,
  type StorePlace,
  storeFile,
} from "../../home/stores.js";
import { confirm } from "../terminal/asking.js";
import { outputPath } from "../terminal/output-path.js";

const TEXTS = {
  restored: t(
    "已恢复。已遗忘的内容不会回来，之前的消息也不会再回复。",
    "Restored. What was forgotten stays forgotten, and no earlier message will be answered.",
  ),
  unvouched: (entries: number) =>
    t(
      `已恢复，之前的消息不会再回复。\n警告：备份之后遗忘的内容可能又回来了。原来的数据库不在、读不了或不是这个人设的，只能依据 journal.jsonl，${entries > 0 ? `其中有 ${entries} 条记录，但无法确认它是否完整` : "而它不存在或是空的"}。如果别处有完整的 journal.jsonl，请放进数据目录再恢复一次；否则请重新遗忘那些内容。`,
      `Restored, and no earlier message will be answered.\nWarning: what was forgotten after the backup may be back. The store that it replaces was missing, unreadable or another persona's, so only journal.jsonl could tell, and ${entries > 0 ? `nothing shows that its ${entries} entries are all` : "that is missing or empty"}. If you have the whole file elsewhere, put it in the home and restore again. Otherwise forget those things again.`,
    ),
};

export function backup(name: string): Promise<void> {
  return inHome(async (home) => {
    const target = outputPath(home.folder, name);
    mkdirSync(dirname(target), { recursive: true });
    await syncVault(home);
    await backUp({ folder: home.folder, databaseUrl: home.config.databaseUrl }, target);
    print(
      t(
        `已写入 ${target}。里面有全部聊天记录，不含 config.yaml。`,
        `Wrote ${target}. It holds every chat, and not config.yaml.`,
      ),
    );
  });
}

/** All the work is done on a copy. The store that it replaces goes only in the last step, a rename or one commit. */
export async function restore(name: string, { yes }: { yes?: boolean }): Promise<void> {
  const [folder, source] = [homeFolder(), userPath(name)];
  const config = loadConfig(folder);
  const copy = `${storeFile(folder)}.restoring`;
  await whileStopped(folder, async () => {
    if (config.databaseUrl && (await isInUse(folder, config.databaseUrl)))
      throw new UserError(
        t(
          "有桥接程序正在使用这个数据库，或几秒前还在用。请先在每台机器上停掉它。",
          "A bridge is using this database, or was a few seconds ago. Stop it on every machine first.",
        ),
      );
    let outcome: Text;
    if (!existsSync(source)) throw new UserError(t(`没有 ${source} 这个文件。`, `There is no file ${source}.`));
    try {
      removeStore(copy);
      copyFileSync(source, copy);
      chmodSync(copy, 0o600);
      const flaw = await flawIn(copy);
      if (flaw)
        throw new UserError(
          t(
            `无法恢复 ${source}：${flaw.zh}。没有做任何改动。`,
            `${source} cannot be restored: ${flaw}. Nothing was changed.`,
          ),
        );
      if (
        !yes &&
        !(await confirm(t("用这份备份替换现有的全部数据吗？", "Replace all that is stored with this backup?")))
      )
        throw new UserError(
          t("没有做任何改动。加上 --yes 即可恢复。", "Nothing was changed. Add --yes to restore it."),
        );

      const store = await openSqliteStore(copy);
      try {
        const filed = readJournal(folder);
        const replaced = await journalOfReplaced({ folder, databaseUrl: config.databaseUrl });
        const carried = replaced?.entries ?? [];
        const transactions = engineOf(
          { folder, config, store, settings: engineSettings(config) },
          { journal: undefined },
        );
        await transactions.run((tx) => adoptRestored(tx, [...missingFrom(carried, filed), ...carried]));
        const unfiled = missingFrom(filed, await storedJournal(store));
        if (unfiled.length > 0) journalIn(folder)(unfiled);
        outcome = replaced?.id === (await storeId(store)) ? TEXTS.restored : TEXTS.unvouched(filed.length);
        if (config.databaseUrl) {
          await (await openDatabase({ folder, databaseUrl: config.databaseUrl })).close(); // an empty one gets its tables
          await loadInto(config.databaseUrl, store);
        }
      } finally {
        await store.close();
      }
      if (!config.databaseUrl) await replaceFile(storeFile(folder), copy);
    } finally {
      removeStore(copy);
    }
    clearVault(folder);
    await inHome(syncVault);
    print(outcome);
  });
}

/** An empty database in place of one that was lost is left empty, or a restore that stopped here would hide the loss. */
async function isInUse(folder: string, databaseUrl: string): Promise<boolean> {
  try {
    const store = await openStore({ folder, databaseUrl });
    return await isAnyRunning(store, store.now()).finally(() => store.close());
  } catch (error) {
    if (error instanceof StoreLost) return false;
    throw error;
  }
}

async function replaceFile(file: string, copy: string): Promise<void> {
  await rewriteStore(copy);
  // Opening the old store folds its log into it. A log left beside the new one would corrupt that.
  if (existsSync(file)) await flawIn(file);
  for (const suffix of SIDE_FILES) rmSync(file + suffix, { force: true });
  renamePatiently(copy, file);
}

/** Null if it cannot be read, which may be why it is being replaced. */
async function journalOfReplaced(place: StorePlace): Promise<{ id: string; entries: JournalEntry[] } | null> {
  if (!place.databaseUrl && !existsSync(storeFile(place.folder))) return null;
  let store: Store | undefined;
  try {
    store = await openStore(place);
    return { id: await storeId(store), entries: await storedJournal(store) };
  } catch {
    return null;
  } finally {
    await store?.close();
  }
}
