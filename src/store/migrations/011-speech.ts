import type { Db } from "../store.js";

export async function speech(_db: Db): Promise<void> {}
