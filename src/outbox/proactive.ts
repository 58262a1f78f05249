import { FOREVER } from "../base/clock.js";
import { type CodedText, defineTexts, t } from "../base/text.js";
import {
  type ChatConversation,
  type Conversation,
  getConversation,
  hears,
  limitsOf,
  updateConversation,
} from "../chat/conversations.js";
import { type Life, quietUntil, updateLife } from "../chat/life.js";
import { isBlocked, keptOutUntil } from "../chat/reins.js";
import { addTrigger, triggerOf } from "../chat/schedule.js";
import { abandonTurn, shownOf, triggersOf, turnsUnderWay } from "../chat/turns.js";
import { isAskedBy } from "../hooks/feature.js";
import { addToJournal } from "../store/journal.js";
import type { Tx } from "../store/transaction.js";
import { reconsider } from "../store/work.js";
import { moveBubble, pendingProactiveBubbles } from "./bubbles.js";

const TEXTS = defineTexts("bubble", {
  muted: t("你开启了静音", "the operator muted the persona"),
  optedOut: t("对方不想收到主动消息", "the person opted out"),
});

/**
 * Until when the persona may not write first in a conversation: 0 if it may now, FOREVER if only a person can lift the
 * bar. It is asked before a turn starts, and again just before each bubble is submitted.
 */
export function barredUntil(
  { now, settings }: Pick<Tx, "now" | "settings">,
  life: Life,
  conversation: ChatConversation,
): number {
  const { connector, optedOut, speaker } = conversation;
  const isAllowed = settings.chatRules[connector]?.proactive !== false && hears(settings, connector, conversation);
  if (life.muted || optedOut || !isAllowed || (speaker && isBlocked({ now, settings }, life, speaker))) return FOREVER;
  if (keptOutUntil(conversation) > now) return keptOutUntil(conversation);
  // A comment is only ever an answer to one. A window opens with a message, which has the conversation looked at again.
  const isShut = limitsOf(conversation).needsWindow && conversation.openUntil <= now;
  return conversation.kind === "comments" || isShut ? FOREVER : quietUntil(settings, now, conversation.quietHours);
}

export async function setMuted(tx: Tx, isMuted: boolean): Promise<void> {
  await addToJournal(tx, [{ muted: isMuted, at: tx.now }]);
  await updateLife(tx, { muted: isMuted ? 1 : 0 });
  await (isMuted ? stopProactive(tx, null, TEXTS.muted) : reconsider(tx));
}

export async function setOptedOut(tx: Tx, conversation: Conversation, isOut: boolean): Promise<void> {
  await addToJournal(tx, [{ optedOut: isOut, connector: conversation.connector, peer: conversation.peer, at: tx.now }]);
  await updateConversation(tx, conversation, { optedOut: isOut ? 1 : 0 });
  await (isOut ? stopProactive(tx, conversation.id, TEXTS.optedOut) : reconsider(tx));
}

async function stopProactive(tx: Tx, only: string | null, why: CodedText): Promise<void> {
  const isMeant = ({ conversation }: { conversation: string }): boolean => only === null || conversation === only;
  for (const bubble of (await pendingProactiveBubbles(tx)).filter(isMeant))
    await moveBubble(tx, bubble, "cancelled", why);
  for (const turn of (await turnsUnderWay(tx)).filter(isMeant)) {
    if (turn.kind === "self" || shownOf(turn).page.length > 0 || isAskedBy(tx, "anyone", triggersOf(turn))) continue;
    await abandonTurn(tx, turn);
    // A timer that was only waiting to try again has not had its turn.
    const check = turn.state === "waiting" && triggerOf(triggersOf(turn), "check");
    if (check) await addTrigger(tx, await getConversation(tx, turn.conversation), check);
  }
}
