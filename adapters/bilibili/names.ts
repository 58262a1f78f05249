import { z } from "zod";
import { DAY } from "../../src/base/index.js";
import { digits } from "./fields.js";
import { type Hearing, readAs } from "./hearing.js";
import { WEB } from "./history.js";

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
