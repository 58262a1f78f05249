import type { Db } from "../store.js";

export async function figures(_db: Db): Promise<void> {}
