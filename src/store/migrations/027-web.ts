import type { Db } from "../store.js";

/** Links and search. */
export async function web(_db: Db): Promise<void> {}
