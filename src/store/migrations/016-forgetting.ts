import type { Db } from "../store.js";

export async function forgetting(_db: Db): Promise<void> {}
