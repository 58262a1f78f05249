import type { Db } from "../store.js";

export async function characters(_db: Db): Promise<void> {}
