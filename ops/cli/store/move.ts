import { existsSync } from "node:fs";
import { renamePatiently } from "../../../adapters/files/rename.js";
import { loadConfig } from "../../../config/load.js";
import { t, UserError } from "../../../src/base/index.js";
import { homeFolder, inHome, whileStopped } from "../../home/home.js";
import { print } from "../../home/language.js";
import { loadInto, openDatabase, openStore, storeFile } from "../../home/stores.js";

/** The file is set aside only once the copy has been read back and committed. */
export async function move(): Promise<void> {
  const folder = homeFolder();
  const [file, { databaseUrl }] = [storeFile(folder), loadConfig(folder)];
  if (!databaseUrl)
    throw new UserError(
      t(
        "请先在 config.yaml 里把 databaseUrl 设为一个空数据库。",
        "First set databaseUrl in config.yaml, to an empty database.",
      ),
    );
  if (!existsSync(file)) throw new UserError(t(`没有 ${file}，无从迁移。`, `There is no ${file} to move.`));
  await whileStopped(folder, async () => {
    const target = await openDatabase({ folder, databaseUrl });
    const used = await target.db
      .selectFrom("messages")
      .select("id")
      .limit(1)
      .execute()
      .finally(() => target.close());
    if (used.length > 0)
      throw new UserError(
        t(
          `那个数据库里已经有一个角色了。请换一个空的；如果就是这个角色，请把 ${file} 移出数据目录。`,
          `That database holds a persona already. Use an empty one, or if it is this one, take ${file} out of the home.`,
        ),
      );
    const source = await openStore({ folder });
    const rows = await loadInto(databaseUrl, source).finally(() => source.close());
    renamePatiently(file, `${file}.moved`);
    await inHome(async () => {});
    print(
      t(
        `已迁移 ${rows} 行，并读回核对过。桥接程序运行时会为消息建立索引，以便回想。`,
        `Moved ${rows} rows, and read them back. The bridge indexes messages for recall as it runs.`,
      ),
    );
    print(
      t(
        `遗忘不会作用于 ${file}.moved，确认一切正常后请删掉它。`,
        `Forgetting cannot reach ${file}.moved, so delete it once all is well.`,
      ),
    );
  });
}
