import { chmodSync, copyFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { renamePatiently } from "../../../adapters/files/rename.js";
import { flawIn, rewriteStore } from "../../../adapters/sqlite/copies.js";
import { openSqliteStore } from "../../../adapters/sqlite/store.js";
import { loadConfig, settingsOf } from "../../../config/load.js";
import { t, UserError } from "../../../src/base/index.js";
import { isAnyRunning } from "../../../src/chat/index.js";
import { adoptRestored } from "../../../src/forget/index.js";
import { clearVault, engineOf, homeFolder, inHome, syncVault, userPath, whileStopped } from "../../home/home.js";
import { readJournal } from "../../home/journal.js";
import { print } from "../../home/language.js";
import { backUp, loadInto, removeStore, SIDE_FILES, storeFile } from "../../home/stores.js";
import { confirm } from "../terminal/asking.js";
import { outputPath } from "../terminal/output-path.js";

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
    if (config.databaseUrl && (await inHome(({ store }) => isAnyRunning(store, store.now()))))
      throw new UserError(
        t(
          "有桥接程序正在使用这个数据库，或几秒前还在用。请先在每台机器上停掉它。",
          "A bridge is using this database, or was a few seconds ago. Stop it on every machine first.",
        ),
      );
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

      const journal = readJournal(folder);
      const store = await openSqliteStore(copy);
      try {
        const transactions = engineOf({ folder, config, store, settings: settingsOf(config) });
        await transactions.run((tx) => adoptRestored({ ...tx, journal() {} }, journal));
        if (config.databaseUrl) await loadInto(config.databaseUrl, store);
      } finally {
        await store.close();
      }
      if (!config.databaseUrl) await replaceFile(storeFile(folder), copy);
    } finally {
      removeStore(copy);
    }
    clearVault(folder);
    await inHome(syncVault);
    print(
      t(
        "已恢复。已遗忘的内容不会回来，之前的消息也不会再回复。",
        "Restored. What was forgotten stays forgotten, and no earlier message will be answered.",
      ),
    );
  });
}

async function replaceFile(file: string, copy: string): Promise<void> {
  await rewriteStore(copy);
  // Opening the old store folds its log into it. A log left beside the new one would corrupt that.
  if (existsSync(file)) await flawIn(file);
  for (const suffix of SIDE_FILES) rmSync(file + suffix, { force: true });
  renamePatiently(copy, file);
}
