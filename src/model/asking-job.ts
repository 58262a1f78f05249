import type { z } from "zod";
import type { Model, PromptMessage, Purpose } from "../ports/model.js";
import type { Job } from "../store/scheduler.js";
import type { WorkKind } from "../store/store.js";
import type { Transactions, Tx } from "../store/transaction.js";
import { claimLease, finishWork, type Next, renewLease } from "../store/work.js";
import { answerOf, type Reading } from "./answer.js";
import { isCutOff } from "./attempts.js";
import { closeCall, type OpenCall } from "./calls.js";

export interface Asking {
  call: OpenCall;
  messages: PromptMessage[];
}

interface Steps<Begun, Answer> {
  kind: WorkKind;
  purpose: Purpose;
  schema: z.ZodType<Answer>;
  /** Opens a call, or says when to run again. */
  advance(tx: Tx): Promise<Begun | Next>;
  /** Left out if the lease was lost or the call was cut off. */
  commit(tx: Tx, begun: Begun, result: Reading<Answer>): Promise<void>;
}

/** A job that makes at most one model call in a run, between two transactions, and then runs again at once. */
export function askingJob<Begun extends Asking, Answer>(
  { transactions, model }: { transactions: Transactions; model: Model },
  { kind, purpose, schema, advance, commit }: Steps<Begun, Answer>,
): Job {
  return async (key, signal) => {
    const begun = await transactions.run(async (tx) => {
      if (!(await claimLease(tx, kind, key))) return null;
      const step = await advance(tx);
      if ("call" in step) return step;
      await finishWork(tx, kind, key, step);
      return null;
    });
    if (!begun) return;
    const { call, messages } = begun;
    const completion = await model.complete({ endpoint: call.endpoint, purpose, messages, signal });
    const result = answerOf(completion, schema);
    await transactions.runWithRetry(async (tx) => {
      if ((await renewLease(tx, kind, key)) && !isCutOff(completion, signal)) await commit(tx, begun, result);
      await closeCall(tx, call, completion, "failure" in result ? result.failure : null, result.quality);
      await finishWork(tx, kind, key, { at: tx.now });
    }, signal);
  };
}
