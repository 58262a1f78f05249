import type { Connector } from "../connector/port.js";
import type { Transactions } from "../store/transaction.js";
import type { Job } from "../work/scheduler.js";
import type { OnSeen, Senses } from "./port.js";

export interface SensePorts {
  transactions: Transactions;
  connector: Connector;
  senses(): Senses | undefined;
  onSeen: OnSeen;
}

export function senseJob(_ports: SensePorts): Job {
  return async () => {};
}
