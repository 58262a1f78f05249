import { MINUTE } from "../clock.js";
import type { Chat, Incoming } from "../connector/port.js";
import { forgetWithdrawn } from "../memory/forget.js";
import { cancelAnswersTo } from "../outbox/cancel.js";
import { conditional } from "../store/statement.js";
import type { Tx } from "../store/transaction.js";
import { hears, openConversation } from "./conversations.js";
import { findMessage, messagesWithPlatformId, segmentsOf, updateMessage } from "./messages.js";
import { textOf } from "./segment.js";

declare module "../store/store.js" {
  interface Tables {
    recalls: RecallRow;
  }
}

/** A recall that overtook its message. */
export interface RecallRow {
  conversation: string;
  platformId: string;
  at: number;
}

const CLOCK_SKEW_MS = 5 * MINUTE;

/** Forgets a withdrawn message. */
export async function recall(tx: Tx, connector: string, chat: Chat, platformId: string, sign?: "blank"): Promise<void> {
  if (!hears(tx.settings, connector, chat)) return;
  const conversation = await openConversation(tx, connector, chat);
  const [message] = await messagesWithPlatformId(tx, { conversation: conversation.id, platformId });
  if (sign === "blank" && !(message && (await isWords(tx, message.id)))) return;
  if (!message) {
    await tx.db
      .insertInto("recalls")
      .values({ conversation: conversation.id, platformId, at: tx.now })
      .onConflict((conflict) => conflict.columns(["conversation", "platformId"]).doUpdateSet({ at: tx.now }))
      .execute();
    return;
  }
  if (message.state === "recalled") return;
  await updateMessage(tx, message.id, { state: "recalled" });
  await cancelAnswersTo(tx, conversation, message.id);
  await forgetWithdrawn(tx, message.id);
}

/** The persona's own words may have gone out as a voice message. */
async function isWords(tx: Tx, id: number): Promise<boolean> {
  const message = await findMessage(tx, id);
  return !!message && !message.own && textOf(segmentsOf(message)) !== "";
}

const take = conditional((db, { conversation, platformId, at }: RecallRow) =>
  db
    .deleteFrom("recalls")
    .where("conversation", "=", conversation)
    .where("platformId", "=", platformId)
    .where("at", ">=", at),
);

/** Whether a new message was withdrawn before it reached us. One sent after the recall only shares its id. */
export function takeEarlyRecall(tx: Tx, conversation: string, { platformId, sentAt }: Incoming): Promise<boolean> {
  return take(tx, { conversation, platformId, at: sentAt - CLOCK_SKEW_MS });
}
