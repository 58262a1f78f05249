import { HOUR, MINUTE } from "../clock.js";
import type { Conversation } from "../inbox/conversations.js";
import { agendaOf, updateAgenda } from "../plans/agenda.js";
import { DEFAULT_LIVE_CALLS, type Settings } from "../settings.js";
import type { Tx } from "../store/transaction.js";

export function liveCallsPerHour({ chatRules }: Settings, { connector }: Conversation): number {
  return chatRules[connector]?.liveCallsPerHour ?? DEFAULT_LIVE_CALLS;
}

/** When a live room may next call the model. A minute gets a twentieth of the hour's calls, so a rush leaves some. */
export function liveCapUntil(settings: Settings, conversation: Conversation): number {
  if (conversation.kind !== "live") return 0;
  const cap = liveCallsPerHour(settings, conversation);
  const { calledAt = [] } = agendaOf(conversation);
  return Math.max((calledAt.at(-cap) ?? 0) + HOUR, (calledAt.at(-Math.ceil(cap / 20)) ?? 0) + MINUTE);
}

export async function noteLiveCall(tx: Tx, conversation: Conversation): Promise<void> {
  if (conversation.kind !== "live") return;
  const recent = agendaOf(conversation).calledAt?.filter((at) => at > tx.now - HOUR) ?? [];
  await updateAgenda(tx, conversation, { calledAt: [...recent, tx.now] });
}
