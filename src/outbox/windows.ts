import { sql } from "kysely";
import { DAY } from "../base/clock.js";
import { defineTexts, t } from "../base/text.js";
import { type Conversation, limitsOf } from "../chat/conversations.js";
import { findMessage, type Message } from "../chat/messages.js";
import type { Outgoing } from "../ports/connector.js";
import { raiseAlert } from "../store/alerts.js";
import { statement } from "../store/statement.js";
import type { Tx } from "../store/transaction.js";
import type { Answered, Bubble } from "./bubbles.js";

const TEXTS = defineTexts("outbox", {
  windowClosed: (conversation: string) =>
    t(
      `${conversation} 里有消息没有回复，因为已过平台的回复时限。`,
      `Messages in ${conversation} went unanswered, because the platform's time to reply had passed.`,
    ),
  windowClosedFix: t(
    '刚睡醒或用量到了上限时，这是正常的。否则请用 "status" 看看是什么耽误了回复。',
    'That is expected after a sleep or at a cap. Otherwise see "status" for what holds replies up.',
  ),
});

/** A message's reply window, as one reply finds it. */
export interface Opening {
  message: number;
  closesAt: number;
  /** How many more bubbles it takes. */
  room: number;
  /** How many numbers it has given out, cancelled bubbles' included. */
  numbered: number;
}

const bubblesThrough = statement((db, args: { conversation: string; through: number; since: number }) =>
  db
    .selectFrom("bubbles")
    .select("state")
    .where("conversation", "=", args.conversation)
    .where("createdAt", ">=", args.since)
    .where("through", "=", args.through),
);

/** Null if the message has no window, or it has closed. */
export async function openingOf(tx: Tx, message: Message | undefined): Promise<Opening | null> {
  if (!message?.closesAt || message.closesAt <= tx.now) return null;
  const { id, conversation, storedAt, closesAt, maxBubbles } = message;
  const bubbles = await bubblesThrough(tx, { conversation, through: id, since: storedAt - DAY });
  const used = bubbles.filter(({ state }) => state !== "cancelled").length;
  return { message: id, closesAt, room: (maxBubbles ?? 0) - used, numbered: bubbles.length };
}

const latest = statement((db, { conversation }: { conversation: string }) =>
  db
    .selectFrom("messages")
    .selectAll()
    .where("conversation", "=", conversation)
    .orderBy("at", "desc")
    .orderBy("id", "desc")
    .limit(sql.lit(30)),
);

/**
 * The window for a reply: that of the message which it quotes, of another that it answers, or else of any recent one.
 * A comment's window is its place in a thread, so no other will do.
 */
export async function chooseOpening(
  tx: Tx,
  conversation: Conversation,
  answers: readonly Answered[],
  quotes: string | null,
): Promise<Opening | null> {
  if (conversation.openUntil <= tx.now) return null;
  const answered: Message[] = [];
  for (const { message } of answers) answered.push(...[await findMessage(tx, message)].flatMap((it) => it ?? []));
  answered.sort((a, b) => (b.closesAt ?? 0) - (a.closesAt ?? 0) || b.id - a.id);
  const others = conversation.kind === "comments" ? [] : await latest(tx, { conversation: conversation.id });
  const standing = [...answered, ...others].filter(({ state }) => state !== "recalled");
  for (const message of [...standing.filter(({ platformId }) => platformId === quotes), ...standing]) {
    const opening = await openingOf(tx, message);
    if (opening && opening.room > 0) return opening;
  }
  return null;
}

/** Whether words that answer nothing could go out now. A window that is still open may have no bubbles left. */
export async function canCarry(tx: Tx, conversation: Conversation): Promise<boolean> {
  return !limitsOf(conversation).needsWindow || (await chooseOpening(tx, conversation, [], null)) !== null;
}

export async function windowOf(tx: Tx, { through, number }: Bubble): Promise<Outgoing["window"]> {
  const handle = through === null ? null : (await findMessage(tx, through))?.handle;
  return typeof handle === "string" && number !== null ? { handle, number } : undefined;
}

const lapse = statement((db, { conversation, now }: { conversation: string; now: number }) =>
  db
    .updateTable("messages")
    .set({ state: "context" })
    .where("conversation", "=", conversation)
    .where("state", "=", sql.lit("pending"))
    .where("closesAt", "<=", now)
    .returning("id"),
);

/** No call is paid for an answer that could not be sent. The operator is told instead, once a day. */
export async function lapseClosed(tx: Tx, conversation: Conversation): Promise<void> {
  if (!limitsOf(conversation).needsWindow) return;
  const { length } = await lapse(tx, { conversation: conversation.id, now: tx.now });
  if (length === 0) return;
  tx.log("info", { conversation: conversation.id, messages: length }, "The time to answer has passed");
  const problem = TEXTS.windowClosed(conversation.id);
  const fix = TEXTS.windowClosedFix;
  await raiseAlert(tx, { cause: `window:${conversation.id}`, problem, fix }, tx.now + DAY);
}
