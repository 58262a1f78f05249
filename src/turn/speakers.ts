import { DAY } from "../base/clock.js";
import type { SpeakerId } from "../base/segment.js";
import { defineTexts, t } from "../base/text.js";
import { type ChatConversation, type Conversation, hears } from "../chat/conversations.js";
import { attends, type Life } from "../chat/life.js";
import { afterReply, isBroken, isInLoop, isStale, type LoopGuard, SILENCE_MS } from "../chat/loop-guard.js";
import { dismissPending, dismissThrough, pendingSpeakers } from "../chat/messages.js";
import { isBlocked, isOnTrial, keptOutUntil } from "../chat/reins.js";
import { scheduleOf, updateSchedule } from "../chat/schedule.js";
import { cappedUntil, isCapped } from "../chat/turn-caps.js";
import { hasUsedHalf } from "../model/budget.js";
import { budgetDay, today } from "../model/calls.js";
import { lapseClosed } from "../outbox/windows.js";
import { raiseAlert } from "../store/alerts.js";
import type { Tx } from "../store/transaction.js";
import type { Next } from "../store/work.js";

const TEXTS = defineTexts("cap", {
  half: (speaker: string, conversation: string) =>
    t(
      `${speaker} 已用掉 ${conversation} 今天预算份额的一半，此人的消息暂不处理。`,
      `${speaker} has used half of ${conversation}'s share of today's budget, so their messages wait.`,
    ),
  halfFix: t(
    '请调高 budget.conversationShare，或用 /屏蔽 或 "control block" 屏蔽此人。',
    'Raise budget.conversationShare, or block them with /block or "control block".',
  ),
  bot: (speaker: string, conversation: string) =>
    t(
      `${speaker} 在 ${conversation} 里像机器人一样不停接话，所以没有回复其最后几条消息。`,
      `${speaker} kept answering in ${conversation} as a bot would, so its last messages go unanswered.`,
    ),
  botFix: t(
    '如果对方是机器人，请用 /屏蔽 或 "control block" 屏蔽它。',
    'If it is a bot, block it with /block or "control block".',
  ),
});

const MAX_SPEAKERS = 100;
/** An answer there is a line or two, which cannot do justice to more. */
const MAX_LIVE_SPEAKERS = 12;

/** Sorts those with pending messages into who may be heard now, longest waiting first, and why the others may not. */
export async function sortSpeakers(
  tx: Tx,
  conversation: ChatConversation,
  life: Life,
): Promise<{ heard: SpeakerId[]; holds: Next[] }> {
  const isAllowed = hears(tx.settings, conversation.connector, conversation);
  await lapseClosed(tx, conversation);
  // What is still pending from a trial is owed nothing after it.
  if (conversation.trialThrough > 0 && !isOnTrial(tx.settings, conversation))
    await dismissThrough(tx, conversation.id, conversation.trialThrough);
  const rows = await pendingSpeakers(tx, { conversation: conversation.id });
  const heard: SpeakerId[] = [];
  const holds: Next[] = [];
  for (const { speaker, heardAt } of rows.sort((a, b) => a.first - b.first)) {
    if (!isAllowed || isBlocked(tx, life, speaker) || heardAt < keptOutUntil(conversation)) {
      // What the operator has shut out since it came is owed nothing.
      await dismissPending(tx, { conversation: conversation.id, speaker });
      continue;
    }
    if (await isInLoop(tx, conversation.id, speaker)) {
      await dismissPending(tx, { conversation: conversation.id, speaker });
      await tellOfBot(tx, conversation, speaker);
      continue;
    }
    const hold = await holdOn(tx, conversation, life, speaker, heardAt);
    if (hold) holds.push(hold);
    else if (heard.push(speaker) === (conversation.kind === "live" ? MAX_LIVE_SPEAKERS : MAX_SPEAKERS)) break;
  }
  return { heard, holds };
}

async function holdOn(
  tx: Tx,
  conversation: Conversation,
  life: Life,
  speaker: SpeakerId,
  heardAt: number,
): Promise<Next | null> {
  if (!attends(tx, life, conversation.id, speaker)) return { at: life.attentionUntil, waitingFor: "attention" };
  const { loopGuards, held } = scheduleOf(conversation);
  if (held?.speakers.includes(speaker) && held.until > tx.now) return { at: held.until, waitingFor: "host" };
  const isSharing = conversation.kind !== "private" && !tx.settings.owners.includes(speaker);
  if (isSharing && (await hasUsedHalf(tx, await today(tx), conversation.id, speaker))) {
    const midnight = (await budgetDay(tx)).endsAt;
    const problem = TEXTS.half(speaker, conversation.id);
    await raiseAlert(tx, { cause: `cap:share:${speaker}`, problem, fix: TEXTS.halfFix }, midnight);
    return { at: midnight, waitingFor: "cap" };
  }
  if (!isCapped(tx, speaker)) return null;
  const guard = loopGuards?.[speaker];
  if (guard && isBroken(guard, heardAt)) return breakOff(tx, conversation, speaker, guard);
  const until = await cappedUntil(tx, speaker, conversation.turn);
  return until > tx.now ? { at: until, waitingFor: "cap" } : null;
}

/** Lets the rest of the other side's last reply arrive, and then leaves it all unanswered. */
async function breakOff(tx: Tx, conversation: Conversation, speaker: SpeakerId, guard: LoopGuard): Promise<Next> {
  const { [speaker]: _, ...others } = scheduleOf(conversation).loopGuards ?? {};
  const brokenAt = guard.brokenAt ?? tx.now;
  const isOver = tx.now >= brokenAt + SILENCE_MS;
  await updateSchedule(tx, conversation, {
    loopGuards: isOver ? others : { ...others, [speaker]: { ...guard, brokenAt } },
  });
  if (isOver) await dismissPending(tx, { conversation: conversation.id, speaker });
  await tellOfBot(tx, conversation, speaker);
  return isOver ? { at: tx.now } : { at: brokenAt + SILENCE_MS, waitingFor: "cap" };
}

function tellOfBot(tx: Tx, conversation: Conversation, speaker: SpeakerId): Promise<void> {
  const problem = TEXTS.bot(speaker, conversation.id);
  return raiseAlert(tx, { cause: `cap:rally:${speaker}`, problem, fix: TEXTS.botFix }, tx.now + DAY);
}

/** Counts a reply towards each answered speaker's loop guard. */
export async function updateLoopGuards(
  tx: Tx,
  conversation: Conversation,
  page: readonly { speaker: SpeakerId; at: number }[],
): Promise<void> {
  const { loopGuards = {} } = scheduleOf(conversation);
  const next = Object.fromEntries(Object.entries(loopGuards).filter(([, guard]) => !isStale(guard, tx.now)));
  // The page is in order, so each speaker's first message counts.
  for (const { speaker, at } of page.toReversed())
    if (isCapped(tx, speaker)) next[speaker] = afterReply(loopGuards[speaker], at, tx.now);
  await updateSchedule(tx, conversation, { loopGuards: next });
}
