import { HOUR, MINUTE } from "../clock.js";
import type { Conversation } from "../inbox/conversations.js";
import { agendaOf, updateAgenda } from "../plans/agenda.js";
import { DEFAULT_LIVE_CALLS, type Settings } from "../settings.js";
import type { Tx } from "../store/transaction.js";

export function liveCallsPerHour({ chatRules }: Settings, { connector }: Conversation): number {
  return chatRules[connector]?.liveCallsPerHour ?? DEFAULT_LIVE_CALLS;
}

/** When a live room may next call the model. The hour's calls are spread, so that a rush leaves no long silence. */
export function liveCapUntil(settings: Settings, conversation: Conversation): number {
  if (conversation.kind !== "live") return 0;
  const cap = liveCallsPerHour(settings, conversation);
  const { calledAt = [] } = agendaOf(conversation);
  const after = (calls: number, ms: number): number => (calledAt.at(-Math.ceil(calls)) ?? 0) + ms;
  return Math.max(after(cap, HOUR), after(cap / 6, 10 * MINUTE), after(cap / 20, MINUTE));
}

export async function noteLiveCall(tx: Tx, conversation: Conversation): Promise<void> {
  if (conversation.kind !== "live") return;
  const recent = agendaOf(conversation).calledAt?.filter((at) => at > tx.now - HOUR) ?? [];
  await updateAgenda(tx, conversation, { calledAt: [...recent, tx.now] });
}
