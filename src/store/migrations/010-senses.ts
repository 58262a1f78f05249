import type { Db } from "../store.js";

export async function senses(_db: Db): Promise<void> {}
