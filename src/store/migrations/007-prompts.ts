import type { Db } from "../store.js";

export async function prompts(_db: Db): Promise<void> {}
