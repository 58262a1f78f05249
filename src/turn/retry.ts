import { getConversation, requestJob } from "../inbox/conversations.js";
import { resumeAll } from "../model/pauses.js";
import { Refusal } from "../refusal.js";
import type { Tx } from "../store/transaction.js";
import { closeTurn, failedTurns } from "./turns.js";

/** The operator's word that one failed turn, or all, may be paid for again. Returns how many there were. */
export async function retryTurns(tx: Tx, id?: number): Promise<number> {
  const turns = (await failedTurns(tx)).filter((turn) => id === undefined || turn.id === id);
  if (id !== undefined && turns.length === 0)
    throw new Refusal(`Turn ${id} is not a failed turn. "turns list" shows those that are.`);
  for (const turn of turns) {
    const conversation = await getConversation(tx, turn.conversation);
    await closeTurn(tx, conversation, turn);
    await requestJob(tx, "decide", conversation);
  }
  await resumeAll(tx);
  return turns.length;
}
