import { type Clock, SECOND } from "../clock.js";
import type { Log } from "../log.js";
import { StoreUnavailable } from "../store/store.js";
import type { Transactions } from "../store/transaction.js";
import { saveFigures } from "./tally.js";

const EVERY_MS = 15 * SECOND;
/** Between the batches of a backlog, which leaves most of the time to replies. */
const BREATH_MS = 40;

/** Keeps the stored figures close behind the present, until the returned function is called. */
export function keepFigures(transactions: Pick<Transactions, "run">, clock: Clock, log: Log): () => void {
  let isStopped = false;
  let timer = clock.setTimeout(save, SECOND);
  async function save(): Promise<void> {
    const isBehind = await transactions.run(saveFigures).catch((error) => {
      if (!(error instanceof StoreUnavailable)) log.error({ err: error }, "The figures could not be counted");
    });
    if (!isStopped) timer = clock.setTimeout(save, isBehind ? BREATH_MS : EVERY_MS);
  }
  return () => {
    isStopped = true;
    clock.clearTimeout(timer);
  };
}
