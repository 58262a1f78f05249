import { existsSync } from "node:fs";
import { renamePatiently } from "../../adapters/files/rename.js";
import { loadConfig } from "../../config/load.js";
import { UserError } from "../../src/user-error.js";
import { homeFolder, inHome, whileStopped } from "../home.js";
import { loadInto, openDatabase, openStore, storeFile } from "../stores.js";

/** The file is set aside only once the copy has been read back and committed. */
export async function move(): Promise<void> {
  const folder = homeFolder();
  const [file, { databaseUrl }] = [storeFile(folder), loadConfig(folder)];
  if (!databaseUrl) throw new UserError("First set databaseUrl in config.yaml, to an empty database.");
  if (!existsSync(file)) throw new UserError(`There is no ${file} to move.`);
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
        `That database holds a persona already. Use an empty one, or if it is this one, take ${file} out of the home.`,
      );
    const source = await openStore({ folder });
    const rows = await loadInto(databaseUrl, source).finally(() => source.close());
    renamePatiently(file, `${file}.moved`);
    await inHome(async () => {});
    console.log(`Moved ${rows} rows, and read them back. The bridge indexes messages for recall as it runs.`);
    console.log(`Forgetting cannot reach ${file}.moved, so delete it once all is well.`);
  });
}
