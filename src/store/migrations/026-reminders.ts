import type { Db } from "../store.js";

/** Reminders. */
export async function reminders(_db: Db): Promise<void> {}
