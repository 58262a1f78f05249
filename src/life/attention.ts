import { HOUR } from "../clock.js";
import type { SpeakerId } from "../inbox/segment.js";
import type { Tx } from "../store/transaction.js";
import { reconsider } from "../work/rows.js";
import { type Life, updateLife } from "./life.js";

/** A list that is left out allows all, an empty one none, and two lists must both allow. */
export interface Attention {
  observeChannelIds?: string[];
  targetPersonIds?: string[];
}

export function attentionOf({ attention, attentionUntil }: Life, now: number): Attention | null {
  return attention && attentionUntil > now ? JSON.parse(attention) : null;
}

/** Whether a speaker, or with null talk in general, can open a turn in a conversation. Owners always can. */
export function attends(
  { now, settings }: Pick<Tx, "now" | "settings">,
  life: Life,
  conversation: string,
  speaker: SpeakerId | null,
): boolean {
  const attention = attentionOf(life, now);
  if (!attention || (speaker && settings.owners.includes(speaker))) return true;
  const { observeChannelIds, targetPersonIds } = attention;
  if (observeChannelIds && !observeChannelIds.includes(conversation)) return false;
  return !targetPersonIds || (speaker !== null && targetPersonIds.includes(speaker));
}

export async function setAttention(tx: Tx, attention: Attention | null): Promise<void> {
  const narrows = Boolean(attention?.observeChannelIds || attention?.targetPersonIds);
  const attentionUntil = tx.now + Math.round(tx.settings.life.attentionHours * HOUR);
  await updateLife(tx, { attention: narrows ? JSON.stringify(attention) : null, attentionUntil });
  await reconsider(tx);
  if (narrows)
    tx.log("info", { until: new Date(attentionUntil).toISOString() }, "The persona has narrowed its attention");
}
