import type { SpeakerId } from "../base/segment.js";
import { type CodedText, defineTexts, t } from "../base/text.js";
import { type Conversation, isOwners, requestJob, updateConversation } from "../chat/conversations.js";
import { getLife, type Life, updateLife } from "../chat/life.js";
import { conversationsWithPending, dismissPending, dismissThrough } from "../chat/messages.js";
import { blocksOf, isBlocked, isConfiguredTrial, keptOutBy, keptOutUntil } from "../chat/reins.js";
import { scheduleOf, updateSchedule, withoutKinds } from "../chat/schedule.js";
import { closeTurn, currentTurn } from "../chat/turns.js";
import type { Settings } from "../ports/settings.js";
import { addToJournal, type Reins } from "../store/journal.js";
import type { Tx } from "../store/transaction.js";
import { reconsider, revokeLease } from "../store/work.js";
import { answersOf, type Bubble, isOwnNotice, markTold, moveBubble, openBubbles, pendingBubbles } from "./bubbles.js";

const TEXTS = defineTexts("bubble", {
  quieted: t("你让它在这里安静", "the operator has quieted this chat"),
  takenOver: t("你正在用它的账号亲自回复", "the operator is typing on its account"),
  cleared: t("你清掉了这里的上下文", "the operator cleared this chat's history"),
  blocked: t("对方已被屏蔽", "the person is blocked"),
});

/** Sets a chat's reins, so that they outlive a restore too, and stops whatever they no longer allow. */
export async function setReins(tx: Tx, conversation: Conversation, reins: Partial<Reins>): Promise<void> {
  const { now } = tx;
  await addToJournal(tx, [{ chat: conversation.id, reins, at: now }]);
  await applyReins(tx, conversation, reins);
}

export async function applyReins(tx: Tx, conversation: Conversation, reins: Partial<Reins>): Promise<void> {
  const { clearedAt } = reins;
  await updateConversation(tx, conversation, reins);
  if (clearedAt) await clearHistory(tx, conversation, clearedAt);
  if (clearedAt || keptOutUntil(conversation) > tx.now) await standDown(tx, conversation);
  await requestJob(tx, "decide", conversation);
  await requestJob(tx, "outbox", conversation);
}

/** Recall would bring the same lines back, so those that were in sight are hidden from that too. */
async function clearHistory(tx: Tx, conversation: Conversation, at: number): Promise<void> {
  const lines = await tx.db
    .selectFrom("messages")
    .select("id")
    .where("conversation", "=", conversation.id)
    .where("at", "<=", at)
    .orderBy("at", "desc")
    .orderBy("id", "desc")
    .limit(tx.settings.turn.historyMessages)
    .execute();
  const ids = lines.map(({ id }) => id);
  await updateConversation(tx, conversation, { historyFromAt: at, historyFromId: Math.max(0, ...ids) + 1 });
  const cleared = ids.length > 0 ? { from: Math.min(...ids), to: Math.max(...ids) } : undefined;
  await updateSchedule(tx, conversation, { cleared, retrieve: undefined });
  for (const bubble of await openBubbles(tx, { conversation: conversation.id })) {
    if (bubble.state === "pending" && bubble.turn !== null) await moveBubble(tx, bubble, "cancelled", TEXTS.cleared);
    await markTold(tx, bubble);
  }
}

/** Ends the turn under way, and leaves what it owed as context, so that there is no backlog afterwards. */
async function standDown(tx: Tx, conversation: Conversation): Promise<void> {
  const { id } = conversation;
  const turn = await currentTurn(tx, conversation);
  if (turn) await closeTurn(tx, conversation, turn);
  if (turn) await revokeLease(tx, "decide", id);
  await dismissThrough(tx, id, Number.MAX_SAFE_INTEGER, keptOutBy(conversation, tx.now));
  const triggers = withoutKinds(scheduleOf(conversation).triggers, [{ kind: "chatter" }, { kind: "poke" }]);
  await updateSchedule(tx, conversation, { triggers, wait: undefined });
  await updateConversation(tx, conversation, { answered: "{}", burstStartedAt: null });
  const life = await getLife(tx);
  for (const bubble of await pendingBubbles(tx, id)) {
    const why = whyStopped(tx, life, conversation, bubble);
    if (why) await moveBubble(tx, bubble, "cancelled", why, { open: 0 });
  }
}

/** Why the operator's word keeps a bubble from ever going out. It is asked again just before each is submitted. */
export function whyStopped(tx: Tx, life: Life, conversation: Conversation, bubble: Bubble): CodedText | null {
  if (bubble.ordered || isForOwner(tx.settings, conversation, bubble)) return null;
  if (conversation.quietedUntil > tx.now) return TEXTS.quieted;
  if (conversation.takenOverUntil > tx.now && bubble.kind !== "notice" && bubble.kind !== "promised")
    return TEXTS.takenOver;
  const meant: SpeakerId[] =
    bubble.kind === "promised" ? JSON.parse(bubble.mentions) : answersOf(bubble).map(({ speaker }) => speaker);
  const addressees = conversation.speaker ? [conversation.speaker] : meant;
  return addressees.length > 0 && addressees.every((speaker) => isBlocked(tx, life, speaker)) ? TEXTS.blocked : null;
}

/** Nothing holds an alert or an answer to an owner, or they could not take back what they had set. */
export function isForOwner(settings: Settings, conversation: Conversation, bubble: Bubble): boolean {
  return isOwnNotice(bubble) && isOwners(settings, conversation);
}

/** Blocks a speaker until then. A time that has passed unblocks them. */
export async function setBlocked(tx: Tx, speaker: SpeakerId, until: number): Promise<void> {
  await addToJournal(tx, [{ blocked: speaker, until, at: tx.now }]);
  await applyBlock(tx, speaker, until);
}

export async function applyBlock(tx: Tx, speaker: SpeakerId, until: number): Promise<void> {
  const blocks = blocksOf(await getLife(tx), tx.now);
  if (until > tx.now) blocks.set(speaker, until);
  else blocks.delete(speaker);
  await updateLife(tx, { blocks: JSON.stringify(Object.fromEntries(blocks)) });
  for (const conversation of until > tx.now ? await conversationsWithPending(tx) : [])
    await dismissPending(tx, { conversation, speaker });
  await reconsider(tx);
}

/** A chat that was taken off the config's trial is on it again if the config drops it and later names it anew. */
export async function reviewTrials(tx: Tx): Promise<void> {
  for (const conversation of await tx.db.selectFrom("conversations").selectAll().where("trial", "=", 0).execute())
    if (!isConfiguredTrial(tx.settings, conversation)) await setReins(tx, conversation, { trial: null });
}
