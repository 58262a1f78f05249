import { type Ending, emit, fieldsOf, isAskedBy } from "../hooks/feature.js";
import { type Conversation, isChat, updateConversation } from "../inbox/conversations.js";
import { hasPending, markRead, pendingSpeakers, settleMessage } from "../inbox/messages.js";
import { settledAt } from "../inbox/settling.js";
import { applyMemoryPlans } from "../memory/plans.js";
import { type Attempts, withFailure } from "../model/attempts.js";
import type { Endpoint, Failure } from "../model/port.js";
import { type Answered, markTold } from "../outbox/bubbles.js";
import { enqueue } from "../outbox/enqueue.js";
import { agendaOf, cueOf, type Refused } from "../plans/agenda.js";
import { applyPlans } from "../plans/apply.js";
import { readPlans } from "../plans/read.js";
import type { Tx } from "../store/transaction.js";
import { defineTexts, storeFault, t } from "../text.js";
import { askForTools } from "../tools/rounds.js";
import { blankRuns } from "../tools/runs.js";
import { earliest, type Next } from "../work/rows.js";
import { asksForTools, type Decision, MAX_BUBBLES } from "./decision.js";
import { cleared, withholdSuspects } from "./moderation.js";
import { toReply } from "./reply.js";
import { failTurn } from "./retry.js";
import { noteRallies } from "./speakers.js";
import { cuesOf, type Shown, shownOf, type Turn, updateTurn } from "./turns.js";

const TEXTS = defineTexts("bubble", {
  stillReading: t("要回复的长消息还没读完", "the message that it answers has not been read to its end"),
});

export interface Committed {
  /** When the conversation is next due. */
  next: Next;
  bubbles: number[];
  refused: Refused[];
}

/** Stores a decision with its bubbles, its timers and the messages that it settles. */
export async function commitDecision(
  tx: Tx,
  conversation: Conversation,
  turn: Turn,
  decision: Decision,
): Promise<Committed> {
  const { action } = decision.replyPlan;
  const shown = shownOf(turn);
  if (asksForTools(decision) && shown.offersTools) return askForTools(tx, turn, decision).then(() => goOn(tx));
  if (action === "reply" && decision.say.length === 0 && isChat(conversation)) return awaitWords(tx, turn, decision);

  const answers = action === "wait" ? [] : await settlePage(tx, turn, shown);
  for (const bubble of shown.undelivered) await markTold(tx, bubble);
  const ending: Ending = { conversation, turn, decision, shown, cues: cuesOf(turn), answers };
  const { bubbles, hasWords, refused: unsaid } = await say(tx, ending);
  const refused = await carryOut(tx, ending, unsaid);
  if (turn.rounds > 0) await blankRuns(tx, turn.id);
  await updateTurn(tx, turn.id, { state: "decided", endedAt: tx.now, decision: JSON.stringify(decision) });
  if (conversation.turn === turn.id)
    await updateConversation(tx, conversation, { turn: null, ...cleared(conversation, shown) });
  await emit(tx, "decided", { ...ending, hasWords });
  tx.log(
    "info",
    { conversation: conversation.id, turn: turn.id, action, messages: answers.length, bubbles: bubbles.length },
    "Decided",
  );
  return { bubbles, refused, next: await nextLook(tx, conversation) };
}

/** Whether every message that it answers was withdrawn during the call. */
function isWithdrawn({ decision, shown, answers }: Ending): boolean {
  return decision.replyPlan.action !== "wait" && shown.page.length > 0 && answers.length === 0;
}

/** Puts the decision's words in the outbox, unless a feature keeps them for later. */
async function say(tx: Tx, ending: Ending): Promise<Omit<Committed, "next"> & { hasWords: boolean }> {
  const { conversation, turn, decision, shown, cues, answers } = ending;
  if (decision.replyPlan.action !== "reply" || !isChat(conversation) || isWithdrawn(ending))
    return { bubbles: [], hasWords: false, refused: [] };
  const { words, refused } = await toReply(tx, conversation, shown, decision);
  const withheld = isStillReading(shown) ? TEXTS.stillReading : undefined;
  if (!withheld) await noteRallies(tx, conversation, shown.page);
  const kind = answers.length > 0 || isAskedBy(tx, "owner", cues) ? "reply" : "proactive";
  let isKept = false;
  for (const { holdReply } of tx.features) if (holdReply) isKept ||= await holdReply(tx, ending, words);
  const bubbles = isKept
    ? []
    : await enqueue(tx, conversation, {
        kind,
        turn: turn.id,
        words,
        answers,
        begunAt: shown.at,
        maxBubbles: MAX_BUBBLES,
        withheld,
      });
  return { bubbles, hasWords: words.length > 0, refused };
}

/** A long message gets one reply, after its last page, unless someone else on the page is waiting too. */
function isStillReading({ page }: Shown): boolean {
  const unfinished = page.find(({ rest }) => rest !== null);
  return unfinished !== undefined && page.every(({ speaker }) => speaker === unfinished.speaker);
}

/** Applies the decision's plans. Returns all of it that was refused, of which the next turn is told. */
async function carryOut(tx: Tx, ending: Ending, unsaid: Refused[]): Promise<Refused[]> {
  const { conversation, turn, decision, shown, cues, answers } = ending;
  // A stranger who has only asked for something cannot buy further turns with that.
  const mayPlan = answers.length > 0 || !isAskedBy(tx, "stranger", cues);
  const plans = readPlans(mayPlan ? decision : { replyPlan: { action: "listen" }, say: [] }, {
    now: tx.now,
    settings: tx.settings,
    kind: turn.kind,
    timers: conversation.timers,
    isVisit: Boolean(cueOf(cues, "visit")),
    hasPending: shown.page.length > 0,
  });
  plans.refused.push(...unsaid);
  if (!isWithdrawn(ending)) {
    plans.refused.push(...(await applyMemoryPlans(tx, ending)));
    for (const [field, { apply }] of Object.entries(fieldsOf(tx))) {
      const given = decision[field as keyof Decision];
      if (!apply || given === undefined || given === null) continue;
      plans.refused.push(...(await apply(tx, given, ending)).map((why) => ({ field, why })));
    }
  }
  if (asksForTools(decision)) plans.refused.push({ field: "tools", why: "not_allowed" });

  const speakers = new Set(shown.page.map(({ speaker }) => speaker));
  // A wait also holds those who did not fit the page, or the same page would be asked about again at once.
  if (decision.replyPlan.action === "wait" && speakers.size > 0)
    for (const { speaker, first } of await pendingSpeakers(tx, { conversation: conversation.id }))
      if (first <= turn.through) speakers.add(speaker);
  return applyPlans(tx, conversation, plans, [...speakers]);
}

/** Keeps the first answer of two, so that a replay pays only for the second. */
async function awaitWords(tx: Tx, turn: Turn, decision: Decision): Promise<Committed> {
  const attempts: Attempts = { ...JSON.parse(turn.attempts), tried: {} };
  await updateTurn(tx, turn.id, {
    state: "waiting",
    decision: JSON.stringify(decision),
    attempts: JSON.stringify(attempts),
  });
  return goOn(tx);
}

function goOn({ now }: Tx): Committed {
  return { next: { at: now }, bubbles: [], refused: [] };
}

/** Returns the messages that still stand: one may have been withdrawn during the call. */
async function settlePage(tx: Tx, turn: Turn, { page }: Shown): Promise<Answered[]> {
  const answers: Answered[] = [];
  for (const { message: id, speaker, rest } of page) {
    const stands = await (rest === null
      ? settleMessage(tx, { id, turn: turn.id })
      : markRead(tx, { id, readTo: rest }));
    if (stands) answers.push({ message: id, speaker });
  }
  return answers;
}

/** No later than anything that is owed. The gate works out the rest. */
async function nextLook(tx: Tx, conversation: Conversation): Promise<Next> {
  if (!isChat(conversation)) return { at: tx.now };
  const isOwed = await hasPending(tx, { conversation: conversation.id });
  const at = isOwed ? Math.max(tx.now, settledAt(conversation, tx.settings)) : null;
  return earliest([{ at }, ...(agendaOf(conversation).cues ?? [])]);
}

/** Notes a call that gave no decision, and leaves what follows to the gate. `jitter` is from 0 to 1. */
export async function commitFailure(
  tx: Tx,
  conversation: Conversation,
  turn: Turn,
  endpoint: Endpoint,
  failure: Failure,
  jitter: number,
): Promise<void> {
  const { kind, problem } = failure;
  if (kind === "moderation") {
    await withholdSuspects(tx, conversation, shownOf(turn));
    return failTurn(tx, turn, failure);
  }
  const attempts = JSON.stringify(withFailure(JSON.parse(turn.attempts), endpoint, failure, tx.now, jitter));
  await updateTurn(tx, turn.id, { state: "waiting", attempts, ...storeFault(failure) });
  tx.log("info", { conversation: conversation.id, turn: turn.id, model: endpoint.name }, `A call failed. ${problem}`);
}
