import { MINUTE } from "../../base/clock.js";
import { type Conversation, updateConversation } from "../../chat/conversations.js";
import type { Ending } from "../../hooks/feature.js";
import type { Tx } from "../../store/transaction.js";
import { requestTasks } from "./mailbox.js";

export const VISIT_SILENCE_MS = 30 * MINUTE;

/** A turn that dealt with messages opens a visit, unless one is open. */
export async function noteVisit(tx: Tx, { conversation, shown, answers }: Ending): Promise<void> {
  if (answers.length === 0 || conversation.visitFrom !== null) return;
  await requestTasks(tx, tx.now + VISIT_SILENCE_MS);
  await updateConversation(tx, conversation, { visitFrom: shown.at });
}

export function openVisits({ db }: Tx): Promise<Conversation[]> {
  return db.selectFrom("conversations").selectAll().where("visitFrom", "is not", null).execute();
}

export function closeVisit(tx: Tx, conversation: Conversation): Promise<void> {
  return updateConversation(tx, conversation, { visitFrom: null });
}
