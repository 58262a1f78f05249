import { DAY, MINUTE } from "../base/clock.js";
import { findConnector } from "../chat/connectors.js";
import { type Conversation, hears, isOwners } from "../chat/conversations.js";
import { LATE_MS } from "../chat/duplicates.js";
import { findMessage } from "../chat/messages.js";
import { PROOF_WINDOW_MS } from "../chat/tombstones.js";
import type { Echo } from "../ports/connector.js";
import type { Tx } from "../store/transaction.js";
import { couldBe } from "./echoes.js";
import { applyReins } from "./reins.js";

/** Whether a line of the account's own may have been typed by the operator just now. */
export async function mayBeTyped(
  tx: Tx,
  connector: string,
  { chat, fromHistory, isAutomatic, sentAt }: Echo,
): Promise<boolean> {
  if (!tx.settings.takeoverMinutes || fromHistory || isAutomatic || !hears(tx.settings, connector, chat)) return false;
  return tx.now - sentAt - ((await findConnector(tx, connector))?.skewMs ?? 0) <= LATE_MS;
}

/** Has the persona stay out of a chat in which the operator has typed the line `id`, unless that could be its own echo. */
export async function takeOver(tx: Tx, conversation: Conversation, id: number): Promise<void> {
  const line = await findMessage(tx, id);
  if (!line || isOwners(tx.settings, conversation)) return;
  const sent = await tx.db
    .selectFrom("bubbles")
    .selectAll()
    .where("conversation", "=", conversation.id)
    .where("createdAt", ">", tx.now - DAY)
    .where("submittedAt", ">", tx.now - PROOF_WINDOW_MS)
    .execute();
  // A receipt has claimed the echo of any other. A forgotten one has no words left to tell by.
  const unproven = sent.filter(({ state, platformId }) => state !== "delivered" || platformId === null);
  if (unproven.some((bubble) => bubble.text === "" || couldBe(line, bubble))) return;
  // It is not journalled, since that would keep for good when the operator wrote to whom.
  await applyReins(tx, conversation, {
    takenOverUntil: tx.now + Math.round((tx.settings.takeoverMinutes ?? 0) * MINUTE),
  });
}
