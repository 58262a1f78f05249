import { DAY, HOUR, MINUTE } from "../base/clock.js";
import { defineTexts, type Text, t } from "../base/text.js";
import { type Conversation, requestJob } from "../chat/conversations.js";
import { scheduleOf, updateSchedule } from "../chat/schedule.js";
import type { SendOutcome } from "../ports/connector.js";
import { clearAlert, raiseAlert } from "../store/alerts.js";
import type { Tx } from "../store/transaction.js";

const TEXTS = defineTexts("outbox", {
  failing: (conversation: string, reason: Text) =>
    t(
      `发往 ${conversation} 的回复接连失败（${reason.zh}），已暂停那里的回合。`,
      `Replies to ${conversation} keep failing (${reason}), so its turns are paused.`,
    ),
  failingFix: t(
    "请确认账号能在那里发言。之后会不时试一个回合，至少每小时一次。",
    "Check that the account may speak there. One turn is tried now and then, at least once an hour.",
  ),
});

/** A doubtful send may have arrived, so it takes twice as many. */
const WEIGHTS = { refused: 1, unknown: 0.5 };
const LIMIT = 3;
const FIRST_PAUSE_MS = 5 * MINUTE;

const causeOf = ({ id }: Conversation): string => `outbox:refused:${id}`;

/** Counts a reply that did not get through. After several in a row the chat's turns pause, for longer each time. */
export async function noteUnsent(
  tx: Tx,
  conversation: Conversation,
  { kind, reason }: Extract<SendOutcome, { kind: "refused" | "unknown" }>,
): Promise<void> {
  const count = (scheduleOf(conversation).unsent?.count ?? 0) + WEIGHTS[kind];
  const until = count < LIMIT ? 0 : tx.now + Math.min(Math.round(FIRST_PAUSE_MS * 2 ** (count - LIMIT)), HOUR);
  await updateSchedule(tx, conversation, { unsent: { count, until } });
  if (count < LIMIT) return;
  const problem = TEXTS.failing(conversation.id, reason);
  const fix = TEXTS.failingFix;
  await raiseAlert(tx, { cause: causeOf(conversation), problem, fix }, tx.now + DAY);
}

/** Anything that gets through ends the pause. */
export async function noteSent(tx: Tx, conversation: Conversation): Promise<void> {
  const { unsent } = scheduleOf(conversation);
  if (!unsent) return;
  await updateSchedule(tx, conversation, { unsent: undefined });
  await clearAlert(tx, causeOf(conversation));
  if (unsent.until > tx.now) await requestJob(tx, "decide", conversation);
}
