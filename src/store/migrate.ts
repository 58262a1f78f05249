import { randomUUID } from "node:crypto";
import { t, UserError } from "../base/text.js";
import { chat } from "./migrations/001-chat.js";
import { life } from "./migrations/002-life.js";
import { memory } from "./migrations/003-memory.js";
import { hands } from "./migrations/004-hands.js";
import { windows } from "./migrations/005-windows.js";
import { actions } from "./migrations/006-actions.js";
import { prompts } from "./migrations/007-prompts.js";
import { figures } from "./migrations/008-figures.js";
import { browsing } from "./migrations/009-browsing.js";
import { senses } from "./migrations/010-senses.js";
import { speech } from "./migrations/011-speech.js";
import { portrait } from "./migrations/012-portrait.js";
import { stickers } from "./migrations/013-stickers.js";
import { proof } from "./migrations/014-proof.js";
import { answers } from "./migrations/015-answers.js";
import { crowds } from "./migrations/016-crowds.js";
import { forgetting } from "./migrations/017-forgetting.js";
import { damage } from "./migrations/018-damage.js";
import { company } from "./migrations/019-company.js";
import { day } from "./migrations/020-day.js";
import { lasting } from "./migrations/021-lasting.js";
import { presence } from "./migrations/022-presence.js";
import { knowledge } from "./migrations/023-knowledge.js";
import { signatures } from "./migrations/024-signatures.js";
import { reins } from "./migrations/025-reins.js";
import { reminders } from "./migrations/026-reminders.js";
import { web } from "./migrations/027-web.js";
import { plugins } from "./migrations/028-plugins.js";
import type { Db, Store } from "./store.js";

/** A store's version is the number of these that it has had. Append only. */
const MIGRATIONS: readonly ((db: Db) => Promise<void>)[] = [
  chat,
  life,
  memory,
  hands,
  windows,
  actions,
  prompts,
  figures,
  browsing,
  senses,
  speech,
  portrait,
  stickers,
  proof,
  answers,
  crowds,
  forgetting,
  damage,
  company,
  day,
  lasting,
  presence,
  knowledge,
  signatures,
  reins,
  reminders,
  web,
  plugins,
];

export const FORMAT: number = MIGRATIONS.length;

/** Given the format that a store has, before anything in it is changed. If it rejects, nothing is. */
export type BeforeUpgrade = (format: number) => Promise<void>;

class StoreTooNew extends UserError {
  constructor(found: number) {
    super(
      t(
        `数据的格式是 ${found}，而这个程序最高只认识 ${MIGRATIONS.length}，所以没有改动它。`,
        `The store has format ${found} and this program knows up to ${MIGRATIONS.length}, so it was left untouched.`,
      ),
      t(
        "请更新 persona-bridge，或把 PERSONA_HOME 设为别的文件夹。",
        "Update persona-bridge, or set PERSONA_HOME to another folder.",
      ),
    );
  }
}

async function meta(db: Db, key: "version" | "id"): Promise<string> {
  return (await db.selectFrom("meta").select("value").where("key", "=", key).executeTakeFirstOrThrow()).value;
}

/** Reads only. Throws for a store that a newer program wrote. */
export async function knownVersion(db: Db): Promise<number> {
  const tables = await db.introspection.getTables();
  const version = tables.some(({ name }) => name === "meta") ? Number(await meta(db, "version")) : 0;
  if (version > MIGRATIONS.length) throw new StoreTooNew(version);
  return version;
}

/** Brings the store up to date, or to an older format, in one transaction. */
export async function migrate(
  store: Pick<Store, "db" | "write">,
  beforeUpgrade?: BeforeUpgrade,
  to: number = FORMAT,
): Promise<void> {
  const found = await knownVersion(store.db);
  if (found >= to) return;
  if (found > 0) await beforeUpgrade?.(found);
  await store.write(async (db) => {
    const version = await knownVersion(db); // another process may have got there first
    if (version === 0) {
      await db.schema
        .createTable("meta")
        .addColumn("key", "text", (column) => column.primaryKey())
        .addColumn("value", "text", (column) => column.notNull())
        .execute();
      await db
        .insertInto("meta")
        .values([
          { key: "version", value: "0" },
          { key: "id", value: randomUUID() },
        ])
        .execute();
    }
    for (const migration of MIGRATIONS.slice(version, to)) await migration(db);
    await db
      .updateTable("meta")
      .set("value", String(Math.max(version, to)))
      .where("key", "=", "version")
      .execute();
  });
}

/** Tells this store from any other, wherever its file is moved. */
export function storeId({ db }: Store): Promise<string> {
  return meta(db, "id");
}
