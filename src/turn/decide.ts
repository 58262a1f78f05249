import { getConversation } from "../inbox/conversations.js";
import { embed } from "../memory/embeddings.js";
import { readAnswer } from "../model/answer.js";
import { isCutOff } from "../model/attempts.js";
import { closeCall } from "../model/calls.js";
import type { Completion, Failure, Model } from "../model/port.js";
import type { Transactions, Tx } from "../store/transaction.js";
import { type Errand, finishErrand, MAX_ROUNDS } from "../tools/rounds.js";
import type { Tool } from "../tools/tool.js";
import { finish, type Next, renew } from "../work/rows.js";
import type { Job } from "../work/scheduler.js";
import { type Begun, beginTurn } from "./begin.js";
import { commitDecision, commitFailure } from "./commit.js";
import { callSchema, type Decision, withWords, wordsSchema } from "./decision.js";
import { keepAnswer } from "./prompts.js";
import { shownOf, updateTurn } from "./turns.js";

export interface DecidePorts {
  transactions: Transactions;
  model: Model;
  tools(): readonly Tool[];
  random(): number;
}

type Result = { answer: Decision } | { failure: Failure } | { deferred: true };

/** The decide job: one transaction, at most one call, and a second transaction. Each further call is a run of its own. */
export function decideJob({ transactions, model, tools, random }: DecidePorts): Job {
  return async (key, signal) => {
    let begun = await transactions.run((tx) => beginTurn(tx, key, model, tools(), undefined));
    if (begun && "embedder" in begun) {
      const [meaning = null] = await embed(transactions, begun.embedder, begun.call, [begun.text], signal);
      begun = signal.aborted ? null : await transactions.run((tx) => beginTurn(tx, key, model, tools(), meaning));
    }
    if (!begun || "embedder" in begun) return;
    if ("tool" in begun) return runErrand(transactions, key, begun, signal);
    const { turn, call, messages } = begun;
    const request = {
      endpoint: call.endpoint,
      purpose: call.purpose,
      turn: turn.kind,
      turnId: turn.id,
      messages,
      signal,
    };
    const completion = await model.complete(request);
    const result = resultOf(begun, completion);
    const wasCutOff = isCutOff(completion, signal);

    await transactions.insist(async (tx) => {
      // The call is on the bill, whoever holds the lease by now.
      await closeCall(tx, call, completion, "failure" in result ? result.failure : null);
      if ("text" in completion) await keepAnswer(tx, call.id, completion.text);
      if (!(await renew(tx, "decide", key))) return;
      await finish(tx, "decide", key, wasCutOff ? { at: tx.now } : await commit(tx, begun, result, random()));
    }, signal);
  };
}

async function runErrand(transactions: Transactions, key: string, errand: Errand, signal: AbortSignal): Promise<void> {
  const result = await errand.tool.outside(errand.given, signal, errand.connector);
  await transactions.insist(async (tx) => {
    await finishErrand(tx, errand, result);
    await finish(tx, "decide", key, { at: tx.now });
  }, signal);
}

function resultOf({ turn }: Begun, completion: Completion): Result {
  if (!("text" in completion)) return completion;
  const { page, offersTools = false } = shownOf(turn);
  const call = {
    hasPending: page.length > 0,
    offersTools,
    isLast: turn.rounds >= MAX_ROUNDS,
    carried: JSON.parse(turn.carried ?? "null"),
  };
  if (!turn.decision) return readAnswer(completion.text, callSchema(call));
  const words = readAnswer(completion.text, wordsSchema);
  return "answer" in words ? { answer: withWords(JSON.parse(turn.decision), words.answer) } : words;
}

async function commit(tx: Tx, { turn, call }: Begun, result: Result, jitter: number): Promise<Next> {
  const conversation = await getConversation(tx, turn.conversation);
  if ("answer" in result) return (await commitDecision(tx, conversation, turn, result.answer)).next;
  if ("failure" in result) await commitFailure(tx, conversation, turn, call.endpoint, result.failure, jitter);
  else await updateTurn(tx, turn.id, { state: "asked" });
  return { at: tx.now };
}
