import type { Tx } from "../store/transaction.js";

export async function eraseDerived(_tx: Tx, _records: readonly number[]): Promise<void> {}
