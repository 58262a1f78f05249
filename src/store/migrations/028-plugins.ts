import type { Db } from "../store.js";

/** Plugins' storage and commands. */
export async function plugins(_db: Db): Promise<void> {}
