import type { Db } from "../store.js";

export async function portrait(_db: Db): Promise<void> {}
