import { DAY } from "../base/clock.js";
import type { SpeakerId } from "../base/segment.js";
import { type CodedText, defineTexts, t } from "../base/text.js";
import { type Conversation, requestJob } from "../chat/conversations.js";
import { findMessage, updateMessage } from "../chat/messages.js";
import { findTurn } from "../chat/turns.js";
import { raiseAlert } from "../store/alerts.js";
import type { Tx } from "../store/transaction.js";
import { answersOf, type Bubble, findBubble, moveBubble, pendingBubbles, resendCause } from "./bubbles.js";

const TEXTS = defineTexts("bubble", {
  expired: t("过了时效", "its deadline passed"),
  interrupted: t("输入时来了新消息", "a new message came while it was being typed"),
  newerTurn: t("已被较新的回合取代", "a newer turn replaced it"),
  answerWithdrawn: t("它要回复的消息被撤回了", "the message that it answered was withdrawn"),
  expiredTwice: (conversation: string) =>
    t(
      `${conversation} 里有一条消息没有回复：两次都没能及时发出。`,
      `A message in ${conversation} went unanswered: twice its reply could not be sent in time.`,
    ),
  expiredTwiceFix: t(
    '请查看 "outbox list cancelled"，并确认账号能在那里发言。',
    'See "outbox list cancelled", and check that the account may speak there.',
  ),
  orderExpired: (conversation: string) =>
    t(
      `你让它发到 ${conversation} 的消息没能及时发出，已取消。`,
      `What you had it send to ${conversation} could not go in time, and was cancelled.`,
    ),
  copyExpired: (id: number, conversation: string) =>
    t(
      `消息 ${id} 没能及时重发到 ${conversation}，重发已取消。`,
      `Bubble ${id} could not be sent again to ${conversation} in time, so the resend was cancelled.`,
    ),
  copyExpiredFix: (id: number) =>
    t(
      `等账号能在那里发言后，请在控制台的发件箱里再重发一次，或运行 "outbox resolve ${id} resend"。`,
      `Once the account can speak there, send it again from the console's Outbox, or run "outbox resolve ${id} resend".`,
    ),
});

/** Cancels the bubbles of `bubble`'s reply that have not been submitted. */
export async function cancelRest(tx: Tx, bubble: Bubble, why: CodedText): Promise<void> {
  for (const other of await pendingBubbles(tx, bubble.conversation)) {
    // A reply's rows are consecutive in its conversation, so the next part 0 begins another.
    if (other.id < bubble.id) continue;
    if (other.id > bubble.id && other.part === 0) return;
    await moveBubble(tx, other, "cancelled", why);
  }
}

/** Cancels a stale reply. If none of it went out, what it answered is pending again, once. */
export async function expireReply(tx: Tx, conversation: Conversation, bubble: Bubble): Promise<void> {
  await cancelRest(tx, bubble, TEXTS.expired);
  tx.log(
    "warn",
    { conversation: conversation.id, bubble: bubble.id },
    "A reply could not be sent in time and was cancelled",
  );
  await reopen(tx, conversation, bubble, "once");
  const { copyOf, ordered } = bubble;
  if (copyOf === null || (await findBubble(tx, copyOf))?.state !== "unknown") {
    const words = { problem: TEXTS.orderExpired(conversation.id), fix: TEXTS.expiredTwiceFix };
    if (ordered) await raiseAlert(tx, { cause: `outbox:order:${bubble.id}`, ...words }, tx.now + DAY);
    return;
  }
  const words = { problem: TEXTS.copyExpired(copyOf, conversation.id), fix: TEXTS.copyExpiredFix(copyOf) };
  await raiseAlert(tx, { cause: resendCause(copyOf), ...words }, tx.now + DAY);
}

/** Someone who is written to while typing stops and reads. The next turn is shown what went unsaid. */
export function interruptTyping(tx: Tx, conversation: Conversation): Promise<void> {
  return cancelTyping(tx, conversation, () => true, TEXTS.interrupted);
}

/**
 * A turn for these speakers replaces what is still being typed to them alone, or to nobody. The next page of a backlog
 * replaces nothing, or the first would be answered over and over; nor does a comment, which has an answer of its own.
 */
export async function supersede(tx: Tx, conversation: Conversation, speakers: readonly SpeakerId[]): Promise<void> {
  if (conversation.kind === "comments") return;
  const outdated = new Set<number>();
  for (const bubble of await pendingBubbles(tx, conversation.id)) {
    const turn = bubble.turn === null ? undefined : await findTurn(tx, bubble.turn);
    const isTheirs = answersOf(bubble).every(({ speaker }) => speakers.includes(speaker));
    if (turn && turn.through < conversation.lastAddressed && isTheirs) outdated.add(bubble.id);
  }
  await cancelTyping(tx, conversation, ({ id }) => outdated.has(id), TEXTS.newerTurn);
}

async function cancelTyping(
  tx: Tx,
  conversation: Conversation,
  isMeant: (bubble: Bubble) => boolean,
  why: CodedText,
): Promise<void> {
  const pending = (await pendingBubbles(tx, conversation.id)).filter(
    (bubble) => bubble.turn !== null && isMeant(bubble),
  );
  const first = pending.findIndex(({ typingMs, readyAt }) => typingMs > 0 && readyAt > tx.now);
  if (first >= 0) await cancelUnsaid(tx, conversation, pending.slice(first), why);
}

/** Cancels bubbles. Where a whole reply goes, the messages that it answered are pending again. */
export async function cancelUnsaid(
  tx: Tx,
  conversation: Conversation,
  bubbles: Bubble[],
  why: CodedText,
): Promise<void> {
  for (const bubble of bubbles) {
    await moveBubble(tx, bubble, "cancelled", why);
    await reopen(tx, conversation, bubble, "always");
  }
}

/** Cancels unsent words that answer nothing but withdrawn messages. The persona is not reminded of them. */
export async function cancelAnswersTo(tx: Tx, conversation: Conversation, recalled: number): Promise<void> {
  for (const bubble of await pendingBubbles(tx, conversation.id)) {
    const ids = answersOf(bubble).map(({ message }) => message);
    if (ids.includes(recalled) && (await allWithdrawn(tx, ids))) {
      await moveBubble(tx, bubble, "cancelled", TEXTS.answerWithdrawn, { open: 0 });
    }
  }
}

async function allWithdrawn(tx: Tx, ids: readonly number[]): Promise<boolean> {
  for (const id of ids) if ((await findMessage(tx, id))?.state !== "recalled") return false;
  return ids.length > 0;
}

/** Bubbles go out in order, so a reply whose part 0 is cancelled has said nothing. */
export async function reopen(
  tx: Tx,
  conversation: Conversation,
  cancelled: Bubble,
  often: "once" | "always",
): Promise<void> {
  if (cancelled.part > 0) return;
  for (const { message: id } of answersOf(cancelled)) {
    const message = await findMessage(tx, id);
    if (message?.state !== "settled") continue;
    if (often === "once" && message.reopened) {
      const problem = TEXTS.expiredTwice(conversation.id);
      const fix = TEXTS.expiredTwiceFix;
      await raiseAlert(tx, { cause: `outbox:expired:${conversation.id}`, problem, fix }, tx.now + DAY);
      continue;
    }
    await updateMessage(tx, id, { state: "pending", turn: null, reopened: often === "once" ? 1 : message.reopened });
    await requestJob(tx, "decide", conversation);
  }
}
