import { type Conversation, getConversation, requestJob } from "../inbox/conversations.js";
import { conversationsWithPending } from "../inbox/messages.js";
import type { Tx } from "../store/transaction.js";
import { agendaOf, type Signal, updateAgenda } from "./agenda.js";

/** Ends a conversation's wait, if it listens for this signal. */
export async function signal(tx: Tx, conversation: Conversation, type: Signal): Promise<void> {
  const { wait, held } = agendaOf(conversation);
  const [endsWait, endsHold] = [wait?.recheckOn.includes(type), held && type === "new_message"];
  if (!endsWait && !endsHold) return;
  await updateAgenda(tx, conversation, { wait: endsWait ? undefined : wait, held: endsHold ? undefined : held });
  await requestJob(tx, "decide", conversation);
}

export async function signalAll(tx: Tx, type: Signal): Promise<void> {
  for (const id of await conversationsWithPending(tx)) await signal(tx, await getConversation(tx, id), type);
}
