import type { Tx } from "../store/transaction.js";

export async function eraseSensed(_tx: Tx, _messages: readonly number[]): Promise<void> {}
