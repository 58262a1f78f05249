import { HOUR, SECOND } from "../base/clock.js";
import type { SpeakerId } from "../base/segment.js";
import { type ChatConversation, hears, openConversation, updateConversation } from "../chat/conversations.js";
import { attends, getLife } from "../chat/life.js";
import { addTrigger, scheduleOf, signalWait, type Trigger, triggerOf, updateSchedule } from "../chat/schedule.js";
import { cappedUntil, liveCallsPerHour } from "../chat/turn-caps.js";
import { barredUntil } from "../outbox/proactive.js";
import type { Chat } from "../ports/connector.js";
import type { Settings } from "../ports/settings.js";
import type { Tx } from "../store/transaction.js";

/** How much talk among others earns a turn. Each time that the persona was ignored doubles it, up to 16 times. */
function chatterNeeded({ chatRules }: Settings, { connector, peer, unanswered }: ChatConversation): number {
  const rules = chatRules[connector];
  const chattiness = rules?.groups.chattiness[peer] ?? rules?.chattiness ?? 0;
  return Math.ceil(1 / chattiness) * 2 ** Math.min(unanswered, 4);
}

/** Counts a message that is not for the persona, and now and then lets it decide whether to join in. */
export async function noteChatter(tx: Tx, conversation: ChatConversation, speaker: SpeakerId): Promise<void> {
  const needed = chatterNeeded(tx.settings, conversation);
  if (!Number.isFinite(needed)) return;
  await updateConversation(tx, conversation, { chatter: Math.min(conversation.chatter + 1, needed) });
  if (conversation.chatter >= needed)
    await triggerUnasked(tx, conversation, speaker, { kind: "chatter", at: tx.now + tx.settings.turn.settleMs });
}

/** A poke is no message. It counts as one for a `wait`, and otherwise may open a turn as chatter does. */
export async function acceptPoke(
  tx: Tx,
  connector: string,
  chat: Chat,
  speaker: SpeakerId,
  name: string,
): Promise<void> {
  if (!hears(tx.settings, connector, chat) || tx.settings.blocked.includes(speaker)) return;
  const conversation = await openConversation(tx, connector, chat);
  if (chat.kind === "private") await updateConversation(tx, conversation, { speaker });
  if (scheduleOf(conversation).wait?.speakers.includes(speaker)) return signalWait(tx, conversation, "new_message");
  if ((await cappedUntil(tx, speaker, null)) > tx.now) return;
  // People poke twice, or poke and then type.
  await triggerUnasked(tx, conversation, speaker, {
    kind: "poke",
    speaker,
    name,
    at: tx.now + Math.min(2 * tx.settings.turn.settleMs, 5 * SECOND),
  });
}

/** A live room gives up to half of its calls to joining in, evenly spread. */
function isSpent({ now, settings }: Tx, conversation: ChatConversation, recent: readonly number[]): boolean {
  if (conversation.kind !== "live") return recent.length >= settings.turn.unaskedPerHour;
  return now < (recent.at(-1) ?? 0) + (2 * HOUR) / liveCallsPerHour(settings, conversation);
}

/** The hourly cap is taken here, so that the cost is bounded however busy a group is. */
async function triggerUnasked(
  tx: Tx,
  conversation: ChatConversation,
  speaker: SpeakerId,
  trigger: Trigger,
): Promise<void> {
  const { triggers, wait, unaskedAt = [] } = scheduleOf(conversation);
  const recent = unaskedAt.filter((at) => at > tx.now - HOUR);
  if (wait || triggerOf(triggers, trigger.kind) || isSpent(tx, conversation, recent)) return;
  const life = await getLife(tx);
  if (life.sleptAt !== null || barredUntil(tx, life, conversation) > 0 || !attends(tx, life, conversation.id, speaker))
    return;
  await updateSchedule(tx, conversation, { unaskedAt: [...recent, tx.now] });
  await addTrigger(tx, conversation, trigger);
}
