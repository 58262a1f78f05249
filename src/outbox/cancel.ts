import { type Conversation, requestJob } from "../inbox/conversations.js";
import { findMessage, updateMessage } from "../inbox/messages.js";
import type { Tx } from "../store/transaction.js";
import { answersOf, type Bubble, move, pendingBubbles } from "./bubbles.js";

/** Cancels the bubbles of `bubble`'s reply that have not been submitted. */
export async function cancelRest(tx: Tx, bubble: Bubble, why: string): Promise<void> {
  for (const other of await pendingBubbles(tx, bubble.conversation)) {
    // A reply's rows are consecutive in its conversation, so the next part 0 begins another.
    if (other.id < bubble.id) continue;
    if (other.id > bubble.id && other.part === 0) return;
    await move(tx, other, "cancelled", why);
  }
}

/** Cancels a stale reply. If none of it went out, what it answered is pending again, once. */
export async function expire(tx: Tx, conversation: Conversation, bubble: Bubble): Promise<void> {
  await cancelRest(tx, bubble, "its deadline passed");
  tx.log(
    "warn",
    { conversation: conversation.id, bubble: bubble.id },
    "A reply could not be sent in time and was cancelled",
  );
  await reopen(tx, conversation, bubble, "once");
}

/** Someone who is written to while typing stops and reads. The next turn is shown what went unsaid. */
export async function interruptTyping(tx: Tx, conversation: Conversation): Promise<void> {
  const pending = await pendingBubbles(tx, conversation.id);
  const first = pending.findIndex(({ typingMs, readyAt }) => typingMs > 0 && readyAt > tx.now);
  if (first < 0) return;
  for (const bubble of pending.slice(first).filter(({ turn }) => turn !== null)) {
    await move(tx, bubble, "cancelled", "a new message came while it was being typed");
    await reopen(tx, conversation, bubble, "always");
  }
}

/** Cancels unsent words that answer nothing but withdrawn messages. The persona is not reminded of them. */
export async function cancelAnswersTo(tx: Tx, conversation: Conversation, recalled: number): Promise<void> {
  for (const bubble of await pendingBubbles(tx, conversation.id)) {
    const ids = answersOf(bubble).map(({ message }) => message);
    if (ids.includes(recalled) && (await allRecalled(tx, ids))) {
      await move(tx, bubble, "cancelled", "the message that it answered was withdrawn", { open: 0 });
    }
  }
}

async function allRecalled(tx: Tx, ids: readonly number[]): Promise<boolean> {
  for (const id of ids) if ((await findMessage(tx, id))?.state !== "recalled") return false;
  return ids.length > 0;
}

/** Bubbles go out in order, so a reply whose part 0 is cancelled has said nothing. */
async function reopen(tx: Tx, conversation: Conversation, cancelled: Bubble, often: "once" | "always"): Promise<void> {
  if (cancelled.part > 0) return;
  for (const { message: id } of answersOf(cancelled)) {
    const message = await findMessage(tx, id);
    if (message?.state !== "settled" || (often === "once" && message.reopened)) continue;
    await updateMessage(tx, id, { state: "pending", turn: null, reopened: often === "once" ? 1 : message.reopened });
    await requestJob(tx, "decide", conversation);
  }
}
