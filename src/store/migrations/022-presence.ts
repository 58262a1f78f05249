import type { Db } from "../store.js";

/** When each member was provably in each group. */
export async function presence(_db: Db): Promise<void> {}
