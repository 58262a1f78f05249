import { clear } from "../alerts/alerts.js";
import { getConversation, requestJob } from "../inbox/conversations.js";
import { type Attempts, NO_ATTEMPTS } from "../model/attempts.js";
import { resumeAll } from "../model/pauses.js";
import type { Endpoint } from "../model/port.js";
import type { Tx } from "../store/transaction.js";
import { t } from "../text.js";
import { UserError } from "../user-error.js";
import { FAILING, failedTurns, type Turn, turnsUnderWay, updateTurn } from "./turns.js";

/** The operator's word that one failed turn, or all, may be paid for again. Returns how many there were. */
export async function retryTurns(tx: Tx, id?: number): Promise<number> {
  const turns = (await failedTurns(tx)).filter((turn) => id === undefined || turn.id === id);
  if (id !== undefined && turns.length === 0)
    throw new UserError(
      t(
        `回合 ${id} 不是失败的回合。失败的回合可用 "turns list" 查看。`,
        `Turn ${id} is not a failed turn. "turns list" shows those that are.`,
      ),
    );
  for (const turn of turns) await resume(tx, turn);
  if (id === undefined) await clear(tx, FAILING);
  await resumeAll(tx);
  return turns.length;
}

/** To correct an endpoint is the operator's word too, for the turns that it failed or still keeps waiting. */
export async function retryCorrected(tx: Tx, endpoints: readonly Endpoint[]): Promise<void> {
  const isGone = ([id, { revision }]: [string, Attempts["tried"][string]]): boolean =>
    !endpoints.some((it) => it.id === id && (revision === undefined || it.revision === revision));
  const stuck = [...(await failedTurns(tx)), ...(await turnsUnderWay(tx)).filter(({ state }) => state === "waiting")];
  for (const turn of endpoints.length > 0 ? stuck : []) {
    const { tried }: Attempts = JSON.parse(turn.attempts);
    if (!Object.entries(tried).some(isGone)) continue;
    await resume(tx, turn);
    await clear(tx, FAILING);
  }
}

/** Asks a host again for the decisions that it has queued, under the same ids. Returns how many there were. */
export async function askAgain(tx: Tx): Promise<number> {
  const turns = (await turnsUnderWay(tx)).filter(({ state }) => state === "asked");
  for (const turn of turns) await resume(tx, turn);
  return turns.length;
}

async function resume(tx: Tx, turn: Pick<Turn, "id" | "conversation">): Promise<void> {
  await updateTurn(tx, turn.id, { state: "waiting", endedAt: null, attempts: JSON.stringify(NO_ATTEMPTS) });
  await requestJob(tx, "decide", await getConversation(tx, turn.conversation));
}
