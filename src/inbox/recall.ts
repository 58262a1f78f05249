import { MINUTE } from "../clock.js";
import type { Chat, Incoming } from "../connector/port.js";
import { cancelAnswersTo } from "../outbox/cancel.js";
import { statement } from "../store/statement.js";
import type { Tx } from "../store/transaction.js";
import { hears, openConversation, requestJob } from "./conversations.js";
import { messagesWithPlatformId, updateMessage } from "./messages.js";

/** A recall that overtook its message. */
export interface RecallRow {
  conversation: string;
  platformId: string;
  at: number;
}

const CLOCK_SKEW_MS = 5 * MINUTE;

/** Blanks a withdrawn message. Its row stays, so that a replay of it is still a duplicate. */
export async function recall(tx: Tx, connector: string, chat: Chat, platformId: string): Promise<void> {
  if (!hears(tx.settings, connector, chat)) return;
  const conversation = await openConversation(tx, connector, chat);
  const [message] = await messagesWithPlatformId(tx, { conversation: conversation.id, platformId });
  if (!message) {
    await tx.db
      .insertInto("recalls")
      .values({ conversation: conversation.id, platformId, at: tx.now })
      .onConflict((conflict) => conflict.columns(["conversation", "platformId"]).doUpdateSet({ at: tx.now }))
      .execute();
    return;
  }
  await updateMessage(tx, message.id, { state: "recalled", segments: "[]" });
  await cancelAnswersTo(tx, conversation, message.id);
  // A turn that failed or is held for this message alone can now be closed.
  if (message.state === "pending") await requestJob(tx, "decide", conversation);
}

const take = statement((db, { conversation, platformId, at }: RecallRow) =>
  db
    .deleteFrom("recalls")
    .where("conversation", "=", conversation)
    .where("platformId", "=", platformId)
    .where("at", ">=", at)
    .returning("at"),
);

/** Whether a new message was withdrawn before it reached us. One sent after the recall only shares its id. */
export async function takeEarlyRecall(
  tx: Tx,
  conversation: string,
  { platformId, sentAt }: Incoming,
): Promise<boolean> {
  return (await take(tx, { conversation, platformId, at: sentAt - CLOCK_SKEW_MS })).length > 0;
}
