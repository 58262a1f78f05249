import { DAY } from "../base/clock.js";
import { defineTexts, t } from "../base/text.js";
import type { Conversation } from "../chat/conversations.js";
import { updateMessage } from "../chat/messages.js";
import { raiseAlert } from "../store/alerts.js";
import type { Tx } from "../store/transaction.js";

const TEXTS = defineTexts("inbox", {
  late: (connector: string, hours: number) =>
    t(
      `${connector} 上有对它说的消息，收到时已超过 ${hours} 小时，所以没有回复。`,
      `Messages to the persona on ${connector} were over ${hours} hours old when they arrived, so they were not answered.`,
    ),
  lateFix: t(
    '"status" 和控制台的总览会列出是哪些对话。想回复更早的消息，请调高 turn.maxAgeHours；如果它们是刚发的，请校准这台电脑的时钟。',
    "\"status\" and the console's Overview list the chats. To answer older messages, raise turn.maxAgeHours. If they were only just sent, set this computer's clock.",
  ),
});

/** Marks a message that goes unanswered for its age, and tells the operator, once a day for each connector. */
export async function noteLate(tx: Tx, { connector }: Conversation, message: number): Promise<void> {
  await updateMessage(tx, message, { late: 1 });
  const problem = TEXTS.late(connector, tx.settings.turn.maxAgeHours);
  await raiseAlert(tx, { cause: `late:${connector}`, problem, fix: TEXTS.lateFix }, tx.now + DAY);
}
