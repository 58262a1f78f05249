import type { Db } from "../store.js";

export async function damage(_db: Db): Promise<void> {}
