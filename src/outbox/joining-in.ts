import { isBareSticker } from "../chat/addressing.js";
import type { Conversation } from "../chat/conversations.js";
import { isListening } from "../chat/looks.js";
import { segmentsOf } from "../chat/messages.js";
import { triggerOf } from "../chat/schedule.js";
import { isHuman } from "../chat/tempo.js";
import { findTurn, type Turn, triggersOf } from "../chat/turns.js";
import type { Tx } from "../store/transaction.js";
import type { Bubble } from "./bubbles.js";
import { hasWords } from "./echoes.js";

// Rules for the first bubble of words that nobody asked for.

async function unaskedTurnOf(tx: Tx, { kind, part, act, turn }: Bubble): Promise<Turn | undefined> {
  return kind === "proactive" && part === 0 && !act && turn !== null ? findTurn(tx, turn) : undefined;
}

/** Whether it counts as ignored if nothing comes of it. A reply, a link in a chain or a welcome expects nothing. */
export async function seeksAnswer(tx: Tx, bubble: Bubble): Promise<boolean> {
  if (bubble.kind !== "proactive" || bubble.part > 0 || bubble.act) return false;
  const turn = await unaskedTurnOf(tx, bubble);
  const why = turn && triggerOf(triggersOf(turn), "chatter")?.why;
  return why !== "reply" && why !== "partner" && why !== "chain" && why !== "newcomer";
}

const MOVED_ON = 4;

/** Whether so much has been said since its turn looked that a person would delete it. More of a chain does not count. */
export async function isLeftBehind(tx: Tx, conversation: Conversation, bubble: Bubble): Promise<boolean> {
  if (conversation.kind !== "group" || !isHuman(tx.settings, conversation)) return false;
  const turn = await unaskedTurnOf(tx, bubble);
  if (!turn || isListening(triggersOf(turn))) return false;
  const since = await tx.db
    .selectFrom("messages")
    .selectAll()
    .where((eb) => eb.and({ conversation: conversation.id, own: 0, event: 0 }))
    .where("at", ">=", turn.startedAt)
    .where("id", ">", turn.newestMessage)
    .limit(50)
    .execute();
  return since.filter((it) => !isBareSticker(segmentsOf(it)) && !hasWords(it, bubble.text)).length >= MOVED_ON;
}
