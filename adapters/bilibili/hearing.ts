import { z } from "zod";
import { DAY } from "../../src/base/index.js";
import type { Incoming } from "../../src/ports/index.js";
import { dataOf, digits } from "./fields.js";
import type { Call, Context, Site } from "./surface.js";

export const WEB = { build: "0", mobi_app: "web" };

/** What the polled surfaces share for the length of one login. */
export interface Hearing extends Context {
  site: Site;
  /** When the account first came online here. Nothing older is read in. */
  since: number;
  /** The connector's notes, as stored. */
  notes: Map<string, string>;
  /** In place of the engine's own, so that a chat where nothing can be sent is silenced first. */
  accept(message: Incoming): Promise<void>;
}

export async function note({ events, notes }: Hearing, key: string, value: string): Promise<void> {
  if (notes.get(key) === value) return;
  await events.saveNotes(new Map([[key, value]]));
  notes.set(key, value);
}

/** Undefined if there is no usable answer now. */
export async function readAs<T>({ id, site, log }: Hearing, call: Call, schema: z.ZodType<T>): Promise<T | undefined> {
  const answer = await site.read(call);
  if (!answer) return undefined;
  const data = dataOf(answer, schema);
  if (!data) log.warn({ connector: id, path: call.path, code: answer.code }, "Bilibili's answer was of no use");
  return data;
}

const cards = z.array(z.object({ mid: digits, name: z.string() }));

/** People's names, by uid. They are kept for a day, and only in memory, where no forgetting has to find them. */
export class Names {
  readonly #hearing: Hearing;
  readonly #names = new Map<string, string>();
  #expireAt = 0;

  constructor(hearing: Hearing) {
    this.#hearing = hearing;
  }

  learn(uid: string, name: string): void {
    this.#known.set(uid, name);
  }

  /** A name is only a label, so nothing waits for one that cannot be had. It is then empty. */
  async of(uid: string): Promise<string> {
    if (!this.#known.has(uid)) {
      const call = { host: "vc", path: "/account/v1/user/cards", query: { ...WEB, uids: uid } } as const;
      for (const { mid, name } of (await readAs(this.#hearing, call, cards)) ?? []) this.learn(mid, name);
    }
    return this.#names.get(uid) ?? "";
  }

  get #known(): Map<string, string> {
    const now = this.#hearing.clock.now();
    if (now >= this.#expireAt) {
      this.#names.clear();
      this.#expireAt = now + DAY;
    }
    return this.#names;
  }
}
