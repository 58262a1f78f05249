import { DAY } from "../base/clock.js";
import type { Conversation } from "../chat/conversations.js";
import type { Decision } from "../chat/decision.js";
import { scheduleOf, triggerOf, updateSchedule, withoutKinds } from "../chat/schedule.js";
import { blankRuns, runsOf } from "../chat/tool-runs.js";
import { failedTurns, shownOf, triggersOf, turnsUnderWay, updateTurn } from "../chat/turns.js";
import type { Erased } from "../hooks/tables.js";
import type { ToolShown } from "../hooks/tool.js";
import type { Tx } from "../store/transaction.js";
import { revokeLease } from "../store/work.js";

/**
 * Drops the decisions of the turns that answered these messages, or with null of all since a time. A decision holds the
 * words that were said, a note and a query, and the last two live on in the schedule. Returns the turns' ids.
 */
export async function eraseTurns(
  tx: Tx,
  conversation: Conversation,
  since: number,
  messages: ReadonlyMap<number, unknown> | null,
): Promise<Set<number>> {
  const isWhole = messages === null;
  const turns = await tx.db
    .selectFrom("turns")
    .selectAll()
    .where("conversation", "=", conversation.id)
    .where((eb) => eb.or([eb("startedAt", ">=", since - DAY), eb("id", "=", conversation.turn ?? 0)]))
    .orderBy("id")
    .execute();
  const notes = new Set<unknown>();
  const erased = new Set<number>();
  let hasQuery = isWhole;
  for (const turn of turns) {
    const triggers = triggersOf(turn);
    const hasNote = notes.has(triggerOf(triggers, "check")?.note);
    const { page, history } = shownOf(turn);
    // With nothing pending, a turn can only have been answering its history.
    const answered = page.length > 0 ? page.map(({ message }) => message) : history;
    if (!isWhole && !hasNote && !answered.some((id) => messages.has(id))) continue;
    erased.add(turn.id);
    if (turn.rounds > 0) await blankRuns(tx, turn.id);
    const decision: Decision | null = JSON.parse(turn.decision ?? "null");
    if (typeof decision?.note === "string") notes.add(decision.note);
    hasQuery ||= Boolean(decision?.retrievePlan);
    await updateTurn(tx, turn.id, {
      decision: null,
      cues: JSON.stringify(isWhole || hasNote ? withoutKinds(triggers, [{ kind: "check" }]) : triggers),
    });
  }
  const { triggers, retrieve } = scheduleOf(conversation);
  const note = triggerOf(triggers, "check")?.note;
  const dropsCheck = isWhole || (typeof note === "string" && [...notes].some((it) => String(it).startsWith(note)));
  await updateSchedule(tx, conversation, {
    triggers: dropsCheck ? withoutKinds(triggers, [{ kind: "check" }]) : triggers,
    retrieve: hasQuery ? undefined : retrieve,
  });
  return erased;
}

/** Stops each turn under way that was shown any of it, so that its answer is discarded. */
export async function stopTurns(tx: Tx, erased: Erased, { isWithdrawal }: { isWithdrawal: boolean }): Promise<void> {
  for (const turn of await turnsUnderWay(tx)) {
    const { page, history, recalled = [], records = [] } = shownOf(turn);
    // A withdrawal from its history does not cost the people that it is answering their reply.
    const earlier = isWithdrawal && page.length > 0 ? [] : history;
    if (!erased.includes([...page.map(({ message }) => message), ...earlier, ...recalled], records)) continue;
    await updateTurn(tx, turn.id, { decision: null, ...(turn.state === "asked" && { state: "closed" }) });
    if (turn.state === "asked")
      await tx.db.updateTable("conversations").set({ turn: null }).where("id", "=", turn.conversation).execute();
    await revokeLease(tx, "decide", turn.conversation);
  }
}

/** A turn keeps what its tools gave while it is under way, and after failing, for a retry. */
export async function eraseToolResults(tx: Tx, erased: Erased): Promise<void> {
  for (const turn of [...(await turnsUnderWay(tx)), ...(await failedTurns(tx))].filter(({ rounds }) => rounds > 0)) {
    const { history, recalled = [], records = [] } = shownOf(turn);
    const seen: ToolShown[] = (await runsOf(tx, turn.id)).map((run) => JSON.parse(run.shown));
    seen.push({ messages: [...history, ...recalled], records });
    if (seen.some((it) => erased.includes(it.messages ?? [], it.records ?? []))) await blankRuns(tx, turn.id);
  }
}
