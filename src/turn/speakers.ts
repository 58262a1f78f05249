import { raise } from "../alerts/alerts.js";
import { DAY } from "../clock.js";
import { type ChatConversation, type Conversation, hears } from "../inbox/conversations.js";
import { dismissPending, pendingSpeakers } from "../inbox/messages.js";
import type { SpeakerId } from "../inbox/segment.js";
import { attends } from "../life/attention.js";
import type { Life } from "../life/life.js";
import { nextLocal } from "../local-time.js";
import { hasUsedHalf } from "../model/budget.js";
import { today } from "../model/calls.js";
import { lapseClosed } from "../outbox/windows.js";
import { agendaOf, updateAgenda } from "../plans/agenda.js";
import type { Tx } from "../store/transaction.js";
import { defineTexts, t } from "../text.js";
import type { Next } from "../work/rows.js";
import { isInLoop } from "./loops.js";
import { cappedUntil, isCapped } from "./person-cap.js";
import { afterReply, isBroken, isStale, type Rally, SILENCE_MS } from "./rally.js";
import type { Shown } from "./turns.js";

const TEXTS = defineTexts("cap", {
  half: (speaker: string, conversation: string) =>
    t(
      `${speaker} 已用掉 ${conversation} 今天预算份额的一半，此人的消息暂不处理。`,
      `${speaker} has used half of ${conversation}'s share of today's budget, so their messages wait.`,
    ),
  halfFix: t(
    "请调高 budget.conversationShare，或把此人加入 blocked。",
    "Raise budget.conversationShare, or add them to blocked.",
  ),
  bot: (speaker: string, conversation: string) =>
    t(
      `${speaker} 在 ${conversation} 里像机器人一样不停接话，所以没有回复其最后几条消息。`,
      `${speaker} kept answering in ${conversation} as a bot would, so its last messages go unanswered.`,
    ),
  botFix: t("如果对方是机器人，请把它加入 blocked。", "If it is a bot, add it to blocked."),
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
  const rows = await pendingSpeakers(tx, { conversation: conversation.id });
  const heard: SpeakerId[] = [];
  const holds: Next[] = [];
  for (const { speaker, heardAt } of rows.sort((a, b) => a.first - b.first)) {
    if (!isAllowed || tx.settings.blocked.includes(speaker)) {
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
  const { rallies, held } = agendaOf(conversation);
  if (held?.speakers.includes(speaker) && held.until > tx.now) return { at: held.until, waitingFor: "host" };
  const isSharing = conversation.kind !== "private" && !tx.settings.owners.includes(speaker);
  if (isSharing && (await hasUsedHalf(tx, today(tx), conversation.id, speaker))) {
    const midnight = nextLocal(0, tx.now, tx.settings.persona.timezone);
    const problem = TEXTS.half(speaker, conversation.id);
    await raise(tx, { cause: `cap:share:${speaker}`, problem, fix: TEXTS.halfFix }, midnight);
    return { at: midnight, waitingFor: "cap" };
  }
  if (!isCapped(tx, speaker)) return null;
  const rally = rallies?.[speaker];
  if (rally && isBroken(rally, heardAt)) return breakOff(tx, conversation, speaker, rally);
  const until = await cappedUntil(tx, speaker, conversation.turn);
  return until > tx.now ? { at: until, waitingFor: "cap" } : null;
}

/** Lets the rest of the other side's last reply arrive, and then leaves it all unanswered. */
async function breakOff(tx: Tx, conversation: Conversation, speaker: SpeakerId, rally: Rally): Promise<Next> {
  const { [speaker]: _, ...others } = agendaOf(conversation).rallies ?? {};
  const brokenAt = rally.brokenAt ?? tx.now;
  const isOver = tx.now >= brokenAt + SILENCE_MS;
  await updateAgenda(tx, conversation, { rallies: isOver ? others : { ...others, [speaker]: { ...rally, brokenAt } } });
  if (isOver) await dismissPending(tx, { conversation: conversation.id, speaker });
  await tellOfBot(tx, conversation, speaker);
  return isOver ? { at: tx.now } : { at: brokenAt + SILENCE_MS, waitingFor: "cap" };
}

function tellOfBot(tx: Tx, conversation: Conversation, speaker: SpeakerId): Promise<void> {
  const problem = TEXTS.bot(speaker, conversation.id);
  return raise(tx, { cause: `cap:rally:${speaker}`, problem, fix: TEXTS.botFix }, tx.now + DAY);
}

/** Counts a reply towards each answered speaker's rally. */
export async function noteRallies(tx: Tx, conversation: Conversation, page: Shown["page"]): Promise<void> {
  const { rallies = {} } = agendaOf(conversation);
  const next = Object.fromEntries(Object.entries(rallies).filter(([, rally]) => !isStale(rally, tx.now)));
  // The page is in order, so each speaker's first message counts.
  for (const { speaker, at } of page.toReversed())
    if (isCapped(tx, speaker)) next[speaker] = afterReply(rallies[speaker], at, tx.now);
  await updateAgenda(tx, conversation, { rallies: next });
}
