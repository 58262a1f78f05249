import { DAY, HOUR } from "../base/clock.js";
import { findConnector } from "../chat/connectors.js";
import type { Conversation } from "../chat/conversations.js";
import type { Words } from "../chat/decision.js";
import { scheduleOf, updateSchedule } from "../chat/schedule.js";
import { shownStanding, updateTurn } from "../chat/turns.js";
import { actsIn } from "../hooks/act.js";
import type { Ending } from "../hooks/feature.js";
import { actOf } from "../outbox/bubbles.js";
import type { Tx } from "../store/transaction.js";

const MAX_ACTS = 3;

/** The bubbles of a decision's acts. One that cannot be done, or has been done too often, costs only itself. */
export async function toActs(
  tx: Tx,
  { conversation, turn, shown }: Ending,
  given: readonly Record<string, unknown>[],
): Promise<Words[]> {
  if (given.length === 0) return [];
  const { now } = tx;
  const { rules, faces } = actsIn(tx, conversation, await findConnector(tx, conversation.connector));
  const standing = await shownStanding(tx, shown, () => true);
  const messages = standing.filter(({ withheld }) => !withheld).sort((a, b) => a.at - b.at || a.id - b.id);
  const actedAt: Record<string, number[]> = {};
  for (const [name, times] of Object.entries(scheduleOf(conversation).actedAt ?? {}))
    actedAt[name] = times.filter((at) => at > now - HOUR);

  const actedOn: number[] = [];
  const acts = new Map<string, Words>();
  for (const entry of given) {
    const rule = rules.find(({ name }) => name in entry);
    // A reaction names a face too, and must not become one where reacting is not possible.
    const meant = tx.features.flatMap((it) => it.acts ?? []).find(({ name }) => name in entry);
    if (!rule || rule !== meant || acts.size === MAX_ACTS) continue;
    const times = actedAt[rule.name] ?? [];
    const words = times.length < rule.perHour && rule.read(entry, { now, conversation, messages, faces });
    if (!words || acts.has(JSON.stringify(words)) || (await wasDone(tx, conversation, words))) continue;
    actedOn.push(
      ...messages.filter(({ id }) => String(entry[rule.name]).replace(/^m/, "") === String(id)).map(({ id }) => id),
    );
    acts.set(JSON.stringify(words), words);
    actedAt[rule.name] = [...times, now];
  }
  await updateSchedule(tx, conversation, { actedAt });
  if (actedOn.length > 0) await updateTurn(tx, turn.id, { shown: JSON.stringify({ ...shown, actedOn }) });
  return [...acts.values()];
}

/** The same act is done to one message once. */
async function wasDone({ db, now }: Tx, { id }: Conversation, { act, quotes }: Words): Promise<boolean> {
  if (!act || quotes === null) return false;
  const earlier = await db
    .selectFrom("bubbles")
    .select("act")
    .where((eb) => eb.and({ conversation: id, quotes }))
    .where("createdAt", ">", now - DAY)
    .where("state", "not in", ["cancelled", "failed"])
    .execute();
  return earlier.some((bubble) => actOf(bubble)?.name === act.name);
}
