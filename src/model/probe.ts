import type { z } from "zod";
import { UserError } from "../base/text.js";
import type { Endpoint, Model, PromptMessage } from "../ports/model.js";
import type { Transactions } from "../store/transaction.js";
import { answerOf, type Reading } from "./answer.js";
import { checkCaps, closeCall, openCall } from "./calls.js";

export interface Probe<Answer> {
  purpose: "doctor" | "eval";
  endpoint: Endpoint;
  prompt: { messages: PromptMessage[]; tokens: number };
  schema: z.ZodType<Answer>;
}

/** One call that the operator asked for, shaped like a turn's. It is recorded and capped like any, and never repeated. */
export async function probe<Answer>(
  transactions: Pick<Transactions, "run">,
  model: Model,
  { purpose, endpoint, prompt, schema }: Probe<Answer>,
): Promise<Reading<Answer>> {
  const call = await transactions.run(async (tx) => {
    const wanted = { purpose, endpoint, conversation: null, priority: "owner", inputTokens: prompt.tokens } as const;
    const cap = await checkCaps(tx, wanted);
    if (cap) throw new UserError(cap.problem, cap.fix);
    return openCall(tx, wanted, null);
  });
  const { signal } = new AbortController();
  const completion = await model.complete({
    endpoint,
    purpose: "control",
    turn: "visitor",
    messages: prompt.messages,
    signal,
  });
  const result = answerOf(completion, schema);
  await transactions.run((tx) =>
    closeCall(tx, call, completion, "failure" in result ? result.failure : null, result.quality),
  );
  return result;
}
