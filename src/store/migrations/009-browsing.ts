import type { Db } from "../store.js";

export async function browsing(_db: Db): Promise<void> {}
