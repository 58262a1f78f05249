import type { Db } from "../store.js";

export async function crowds(_db: Db): Promise<void> {}
