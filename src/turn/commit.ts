import { type Conversation, getConversation, updateConversation } from "../inbox/conversations.js";
import { findMessage, hasPending, markRead, settleMessage } from "../inbox/messages.js";
import { settledAt } from "../inbox/settling.js";
import { withFailure } from "../model/attempts.js";
import type { Failure } from "../model/port.js";
import { type Answered, markTold } from "../outbox/bubbles.js";
import { enqueue, type Words } from "../outbox/enqueue.js";
import type { Tx } from "../store/transaction.js";
import { finish } from "../work/rows.js";
import type { Begun } from "./begin.js";
import type { Prompt } from "./compose.js";
import type { Decision, Saying } from "./decision.js";
import { cleared, withholdSuspects } from "./moderation.js";
import { failTurn, updateTurn } from "./turns.js";

/** Stores a decision, its bubbles and the messages that it settles. The caller must hold the lease. */
export async function commitDecision(tx: Tx, begun: Begun, decision: Decision): Promise<void> {
  const { id, prompt, begunAt } = begun;
  const conversation = await getConversation(tx, begun.conversation);
  const answers: Answered[] = [];
  for (const { said, rest } of prompt.page) {
    const stands = await (rest === null
      ? settleMessage(tx, { id: said.id, turn: id })
      : markRead(tx, { id: said.id, readTo: rest }));
    if (stands) answers.push({ message: said.id, speaker: said.speaker });
  }
  for (const bubble of begun.undelivered) await markTold(tx, bubble);

  // With no answer standing, every message was withdrawn during the call.
  const words: Words[] = [];
  if (answers.length > 0)
    for (const saying of decision.say) words.push(await toWords(tx, conversation, prompt, saying));
  await enqueue(tx, conversation, { turn: id, words, answers, begunAt });
  await updateTurn(tx, id, { state: "decided", endedAt: tx.now, decision: JSON.stringify(decision) });
  await updateConversation(tx, conversation, { turn: null, ...cleared(conversation, prompt) });
  tx.log(
    "info",
    { conversation: conversation.id, turn: id, messages: answers.length, bubbles: words.length },
    words.length > 0 ? "Replying" : "Listening",
  );

  const isOwed = await hasPending(tx, { conversation: conversation.id });
  await finish(tx, "decide", conversation.id, {
    at: isOwed ? Math.max(tx.now, settledAt(conversation, tx.settings)) : null,
  });
}

/** Notes a call that gave no decision, and leaves what follows to the gate. The caller must hold the lease. */
export async function commitFailure(tx: Tx, begun: Begun, failure: Failure, jitter: number): Promise<void> {
  const { id, conversation, call } = begun;
  const { kind, problem, fix } = failure;
  if (kind === "moderation") {
    await withholdSuspects(tx, await getConversation(tx, conversation), begun.prompt);
    await failTurn(tx, begun, failure);
  } else {
    const attempts = JSON.stringify(withFailure(begun.attempts, call.endpoint, failure, tx.now, jitter));
    await updateTurn(tx, id, { state: "waiting", attempts, problem, fix });
    tx.log("info", { conversation, turn: id, model: call.endpoint.name }, `A call failed. ${problem}`);
  }
  await finish(tx, "decide", conversation, { at: tx.now });
}

/** The model can quote and mention only what it was shown, so it cannot reach outside its conversation. */
async function toWords(
  tx: Tx,
  conversation: Conversation,
  { history, page }: Prompt,
  { text, quote, mention }: Saying,
): Promise<Words> {
  if (!quote && mention.length === 0) return { text, quotes: null, mentions: [] };
  const shown = [...history, ...page].map(({ said }) => said);
  const target = shown.find(({ id }) => `m${id}` === quote);
  const quoted = target && (await findMessage(tx, target.id));
  const isPresent = (speaker: string): boolean => shown.some((said) => said.speaker === speaker && !said.own);
  return {
    text,
    quotes: quoted && quoted.state !== "recalled" ? quoted.platformId : null,
    mentions: conversation.kind === "private" ? [] : [...new Set(mention)].filter(isPresent),
  };
}
