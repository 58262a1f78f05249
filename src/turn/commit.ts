import { keepWords } from "../account/requests.js";
import { takes } from "../connector/connectors.js";
import { announce } from "../host/announcements.js";
import { type Conversation, isChat, updateConversation } from "../inbox/conversations.js";
import { findMessage, hasPending, type Message, markRead, pendingSpeakers, settleMessage } from "../inbox/messages.js";
import { settledAt } from "../inbox/settling.js";
import { givesAway } from "../inner/diary.js";
import { applyElections, diaryIn } from "../inner/elections.js";
import { applyMemoryPlans } from "../memory/plans.js";
import { type Attempts, withFailure } from "../model/attempts.js";
import type { Endpoint, Failure } from "../model/port.js";
import { type Answered, markTold } from "../outbox/bubbles.js";
import { enqueue } from "../outbox/enqueue.js";
import type { Words } from "../outbox/fit.js";
import { noteProgress } from "../phases/tasks.js";
import { visitChanges } from "../phases/visits.js";
import { agendaOf, cueOf, type Refused } from "../plans/agenda.js";
import { applyPlans } from "../plans/apply.js";
import { readPlans } from "../plans/read.js";
import { stickerNamed } from "../stickers/choose.js";
import type { Tx } from "../store/transaction.js";
import { askForTools } from "../tools/rounds.js";
import { blankRuns } from "../tools/runs.js";
import { earliest, type Next } from "../work/rows.js";
import { asksForTools, type Decision, type Saying } from "./decision.js";
import { cleared, withholdSuspects } from "./moderation.js";
import { noteRallies } from "./speakers.js";
import { cuesOf, failTurn, leaveRequest, type Shown, shownOf, type Turn, updateTurn } from "./turns.js";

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
  const isWithdrawn = shown.page.length > 0 && answers.length === 0;
  const speaks = action === "reply" && isChat(conversation) && !isWithdrawn;
  const { words, refused: unsaid } = await toReply(
    tx,
    conversation,
    shown,
    speaks ? decision : { ...decision, say: [] },
  );
  if (speaks) await noteRallies(tx, conversation, shown.page);
  const cues = cuesOf(turn);
  const kind = answers.length > 0 || cueOf(cues, "task") ? "reply" : "proactive";
  const request = answers.length === 0 && cueOf(cues, "request");
  const isKept = request && (await keepWords(tx, request.id, words));
  const bubbles = await enqueue(tx, conversation, {
    kind,
    turn: turn.id,
    words: isKept ? [] : words,
    answers,
    begunAt: shown.at,
  });

  const standpoint = {
    ...tx,
    kind: turn.kind,
    timers: conversation.timers,
    isVisit: Boolean(cueOf(cues, "visit")),
    hasPending: shown.page.length > 0,
  };
  const speakers = [...new Set(shown.page.map(({ speaker }) => speaker))];
  // A wait also holds those who did not fit the page, or the same page would be asked about again at once.
  const queued =
    action === "wait" && speakers.length > 0 ? await pendingSpeakers(tx, { conversation: conversation.id }) : [];
  const waitedFor = queued.filter(({ first }) => first <= turn.through).map(({ speaker }) => speaker);
  // Someone who has only asked to be a friend cannot buy further turns with that.
  const plans = readPlans(request ? { replyPlan: { action: "listen" }, say: [] } : decision, standpoint);
  plans.refused.push(...unsaid);
  await leaveRequest(tx, turn);
  if (!isWithdrawn || action === "wait") {
    plans.refused.push(...(await applyMemoryPlans(tx, conversation, turn, shown, decision)));
    plans.refused.push(...(await applyElections(tx, conversation, turn, shown, decision)));
  }
  if (asksForTools(decision)) plans.refused.push({ field: "tools", why: "not_allowed" });
  await noteProgress(tx, conversation, turn, decision, words.length > 0);
  if (turn.rounds > 0) await blankRuns(tx, turn.id);
  const visit = answers.length > 0 ? await visitChanges(tx, conversation, shown.at) : {};
  const refused = await applyPlans(tx, conversation, plans, [...new Set([...speakers, ...waitedFor])]);
  await updateTurn(tx, turn.id, { state: "decided", endedAt: tx.now, decision: JSON.stringify(decision) });
  if (conversation.turn === turn.id)
    await updateConversation(tx, conversation, { turn: null, ...visit, ...cleared(conversation, shown) });
  await announce(tx, { kind: "decision", turn: turn.id });
  tx.log(
    "info",
    { conversation: conversation.id, turn: turn.id, action, messages: answers.length, bubbles: bubbles.length },
    "Decided",
  );
  return { bubbles, refused, next: await nextLook(tx, conversation) };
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
  const { kind, problem, fix } = failure;
  if (kind === "moderation") {
    await withholdSuspects(tx, conversation, shownOf(turn));
    return failTurn(tx, turn, failure);
  }
  const attempts = JSON.stringify(withFailure(JSON.parse(turn.attempts), endpoint, failure, tx.now, jitter));
  await updateTurn(tx, turn.id, { state: "waiting", attempts, problem, fix });
  tx.log("info", { conversation: conversation.id, turn: turn.id, model: endpoint.name }, `A call failed. ${problem}`);
}

/** What may go out of all that a decision says. A sticker that cannot be had costs only itself. */
async function toReply(
  tx: Tx,
  conversation: Conversation,
  shown: Shown,
  decision: Decision,
): Promise<{ words: Words[]; refused: Refused[] }> {
  const sayings = decision.say.filter(({ text }) => !givesAway(text, diaryIn(decision)));
  const words: Words[] = [];
  let lacksSticker = false;
  for (const saying of sayings) {
    const { text, voice, emotion, gesture, sticker: name } = saying;
    if (text !== "") words.push({ ...(await toWords(tx, conversation, shown, saying)), voice, emotion, gesture });
    if (name === undefined) continue;
    const sticker = (await takes(tx, conversation, "sticker")) ? await stickerNamed(tx, conversation, name) : null;
    if (sticker === null) lacksSticker = true;
    else words.push({ text: name, quotes: null, mentions: [], sticker, ...(text === "" && { emotion, gesture }) });
  }
  const refused: Refused[] = [];
  if (sayings.length < decision.say.length) refused.push({ field: "say", why: "not_allowed" });
  if (lacksSticker) refused.push({ field: "sticker", why: "not_allowed" });
  return { words, refused };
}

/** The model can quote and mention only what it was shown, so it cannot reach outside its conversation. */
async function toWords(
  tx: Tx,
  conversation: Conversation,
  { history, page }: Shown,
  { text, quote, mention }: Saying,
): Promise<Words> {
  if (!quote && mention.length === 0) return { text, quotes: null, mentions: [] };
  const messages: Message[] = [];
  for (const id of [...history, ...page.map(({ message }) => message)]) {
    const message = mention.length > 0 || `m${id}` === quote ? await findMessage(tx, id) : undefined;
    if (message && message.state !== "recalled") messages.push(message);
  }
  const isPresent = (id: string): boolean => messages.some(({ speaker, own }) => speaker === id && !own);
  return {
    text,
    quotes: messages.find(({ id }) => `m${id}` === quote)?.platformId ?? null,
    mentions: conversation.kind === "private" ? [] : [...new Set(mention)].filter(isPresent),
  };
}
