import { sql } from "kysely";
import { z } from "zod";
import type { Session } from "../../store/store.js";
import type { Tx } from "../../store/transaction.js";
import { asOurs } from "./guard.js";
import type { PluginStorage } from "./plugin.js";

declare module "../../store/store.js" {
  interface Tables {
    pluginValues: Shelf & { key: string; value: string };
  }
}

/** One plugin's values in one chat. No call reaches a second, which is what keeps audiences apart. */
interface Shelf {
  plugin: string;
  conversation: string;
}

const MAX_KEYS = 5000;
const MAX_WRITES = 100;
const MAX_VALUE_BYTES = 8192;

const keySchema = z.string().regex(/^[^\p{Cc}\p{Cs}]{1,200}$/u, "a key is 1 to 200 printable characters");

/** A shelf as one run sees it. Its writes wait here for the transaction that ends the run. */
export class BufferedShelf {
  readonly #writes = new Map<string, string | undefined>();

  constructor(
    readonly session: Session,
    readonly shelf: Shelf,
  ) {}

  /** What a plugin is handed: the keys that begin with `base`, without it. */
  under(base: string): PluginStorage {
    const whole = (key: string): string => base + keySchema.parse(key);
    return {
      get: (key) => asOurs(() => this.#get(whole(key))),
      entries: (prefix = "") => asOurs(() => this.#entries(base, prefix)),
      set: (key, value) => this.#write(whole(key), JSON.stringify(value)),
      delete: (key) => this.#write(whole(key), undefined),
    };
  }

  /** Ends the run: throws if its writes would overfill the shelf, and otherwise gives the change that stores them. */
  async seal(): Promise<(tx: Tx) => Promise<void>> {
    const writes = [...this.#writes];
    const added = writes.flatMap(([key, value]) => (value === undefined ? [] : key));
    if (added.length > 0) {
      const others = this.#rows().where("key", "not in", [...this.#writes.keys()]);
      const { count } = await others.select(({ fn }) => fn.countAll<number>().as("count")).executeTakeFirstOrThrow();
      if (Number(count) + added.length > MAX_KEYS) throw new Error(`A plugin keeps at most ${MAX_KEYS} keys in a chat`);
    }
    return async ({ db }) => {
      for (const [key, value] of writes) {
        const row = { ...this.shelf, key };
        await db
          .deleteFrom("pluginValues")
          .where((eb) => eb.and(row))
          .execute();
        if (value !== undefined)
          await db
            .insertInto("pluginValues")
            .values({ ...row, value })
            .execute();
      }
    };
  }

  #rows() {
    return this.session.db.selectFrom("pluginValues").where((eb) => eb.and(this.shelf));
  }

  async #get(key: string): Promise<never> {
    const json = this.#writes.has(key)
      ? this.#writes.get(key)
      : (await this.#rows().select("value").where("key", "=", key).executeTakeFirst())?.value;
    return (json && JSON.parse(json)) as never;
  }

  async #entries(base: string, prefix: string): Promise<[string, never][]> {
    const start = base + prefix;
    const head = sql`substr("key", 1, ${sql.lit([...start].length)})`;
    const rows = await this.#rows().select(["key", "value"]).where(head, "=", start).execute();
    const all = new Map([...rows.map(({ key, value }) => [key, value] as const), ...this.#writes]);
    return [...all]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([key, json]) =>
        json && key.startsWith(start) ? [[key.slice(base.length), JSON.parse(json) as never]] : [],
      );
  }

  #write(key: string, json: string | undefined): void {
    if (Buffer.byteLength(json ?? "") > MAX_VALUE_BYTES)
      throw new Error(`A value is at most ${MAX_VALUE_BYTES} bytes of JSON`);
    if (!this.#writes.has(key) && this.#writes.size >= MAX_WRITES)
      throw new Error(`One run writes at most ${MAX_WRITES} keys`);
    this.#writes.set(key, json);
  }
}
