import { type Conversation, updateConversation } from "../chat/conversations.js";
import { updateMessage } from "../chat/messages.js";
import type { Shown } from "../chat/turns.js";
import type { Tx } from "../store/transaction.js";

/** A provider does not say what it objects to, so all that it had not passed before is kept from later prompts. */
export async function withholdSuspects(tx: Tx, conversation: Conversation, { history, page }: Shown): Promise<void> {
  const suspects = [...page.map(({ message }) => message), ...history.filter((id) => id > conversation.clearedThrough)];
  for (const id of suspects) await updateMessage(tx, id, { withheld: 1 });
  await updateConversation(tx, conversation, { moderated: conversation.moderated + 1 });
}

/** After two refusals in a row the cause is older, or keeps coming, so the next turn sees only its own messages. */
export function needsCleanSlate({ moderated }: Conversation): boolean {
  return moderated >= 2;
}

/** What changes once the provider has passed a prompt. */
export function afterPassing({ clearedThrough }: Conversation, { history, page }: Shown): Partial<Conversation> {
  return { moderated: 0, clearedThrough: Math.max(clearedThrough, ...history, ...page.map(({ message }) => message)) };
}
