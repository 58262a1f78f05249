import type { Model } from "../model/port.js";
import type { Transactions } from "../store/transaction.js";
import type { Job } from "../work/scheduler.js";

export function buildJob(_ports: { transactions: Transactions; model: Model; random(): number }): Job {
  return async () => {};
}
