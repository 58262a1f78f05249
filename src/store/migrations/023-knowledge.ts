import type { Db } from "../store.js";

/** The documents of the knowledge folder. */
export async function knowledge(_db: Db): Promise<void> {}
