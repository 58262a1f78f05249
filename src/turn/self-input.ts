import { DAY } from "../base/clock.js";
import { type Conversation, updateConversation } from "../chat/conversations.js";
import { BEDTIME_REST_MS, type Life, nextBedtime, updateLife } from "../chat/life.js";
import { addTrigger } from "../chat/schedule.js";
import { lateness } from "../chat/tempo.js";
import { closeTurn, type Turn } from "../chat/turns.js";
import { dozeOff } from "../life/drowsy.js";
import { wake } from "../life/sleep.js";
import { isConsolidating } from "../memory/consolidation/runs.js";
import type { Tx } from "../store/transaction.js";
import { earliest, type Next } from "../store/work.js";
import { inputOf, liveTriggers, type TurnInput } from "./input.js";

/** What calls for a self turn now, or else when something next will. It also ends a sleep whose time has come. */
export async function selfInput(
  tx: Tx,
  self: Conversation,
  life: Life,
  turn: Turn | undefined,
): Promise<TurnInput | Next> {
  const { now, settings } = tx;
  if (life.sleptAt !== null) {
    if (life.wakeAt === null || life.wakeAt > now) return { at: life.wakeAt };
    if (life.wakeCondition === "consolidation_complete" && (await isConsolidating(tx))) return { at: null };
    await wake(tx, { byTimer: true });
    return { at: now };
  }

  if (life.drowsy !== null) return dozeOff(tx, self, life);

  const bedtime = nextBedtime(settings, life.bedtimeAfter ?? now, now);
  if (bedtime !== null && bedtime <= now) {
    await updateLife(tx, { bedtimeAfter: bedtime + BEDTIME_REST_MS });
    await updateConversation(tx, self, { timers: 0 });
    await addTrigger(tx, self, { kind: "bedtime", at: now + lateness(tx, DAY) });
    return { at: now };
  }

  const { taken, ahead } = await liveTriggers(tx, self, turn);
  const due = ahead.filter(({ at }) => at <= now);
  if (taken.length + due.length === 0) {
    if (turn?.state === "waiting") await closeTurn(tx, self, turn);
    return earliest([...ahead, { at: bedtime }]);
  }
  await resetTimersIfAddressed(tx, self);
  return inputOf(tx, self, turn, [], taken, due);
}

/** Self turns have no messages of their own, so one addressed to the persona anywhere ends their run of timers. */
async function resetTimersIfAddressed(tx: Tx, self: Conversation): Promise<void> {
  const { lastAddressed } = await tx.db
    .selectFrom("conversations")
    .select(({ fn }) => fn.max("lastAddressed").as("lastAddressed"))
    .executeTakeFirstOrThrow();
  if (lastAddressed > self.lastAddressed) await updateConversation(tx, self, { lastAddressed, timers: 0 });
}
