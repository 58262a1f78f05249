import { readAnswer } from "../model/answer.js";
import { closeCall } from "../model/calls.js";
import type { Model } from "../model/port.js";
import type { Transactions } from "../store/transaction.js";
import { finish, renew } from "../work/rows.js";
import type { Job } from "../work/scheduler.js";
import { beginTurn } from "./begin.js";
import { commitDecision, commitFailure } from "./commit.js";
import { decisionSchema } from "./decision.js";

export interface DecidePorts {
  transactions: Transactions;
  model: Model;
  random(): number;
}

/** The decide job: one transaction, at most one call, and a second transaction. Each retry is a run of its own. */
export function decideJob({ transactions, model, random }: DecidePorts): Job {
  return async (key, signal) => {
    const begun = await transactions.run((tx) => beginTurn(tx, key, model.route("control")));
    if (!begun) return;
    const { call, kind, prompt } = begun;
    const completion = await model.complete({
      endpoint: call.endpoint,
      purpose: "control",
      turn: kind,
      messages: prompt.messages,
      signal,
    });
    const result = "failure" in completion ? completion : readAnswer(completion.text, decisionSchema);
    const isCutOff = signal.aborted && "failure" in completion && completion.failure.kind === "broken";

    await transactions.insist(async (tx) => {
      // The call is on the bill, whoever holds the lease by now.
      await closeCall(tx, call, completion, "failure" in result ? result.failure : null);
      if (!(await renew(tx, "decide", key))) return;
      if ("answer" in result) await commitDecision(tx, begun, result.answer);
      else if (isCutOff) await finish(tx, "decide", key, { at: tx.now });
      else await commitFailure(tx, begun, result.failure, random());
    }, signal);
  };
}
