import { SECOND } from "../base/clock.js";
import { type Conversation, getConversation, requestJob, SELF } from "../chat/conversations.js";
import { getLife, updateLife } from "../chat/life.js";
import { addTrigger, scheduleOf, signalAll, updateSchedule, withoutKinds } from "../chat/schedule.js";
import { lateness } from "../chat/tempo.js";
import { emit } from "../hooks/feature.js";
import { openRuns } from "../memory/consolidation/runs.js";
import type { Tx } from "../store/transaction.js";
import { releaseInSlots } from "../store/work.js";
import type { Sleep } from "./read-plans.js";

/** `decidedIn` is the conversation that the caller holds, which may be the self one. */
export async function fallAsleep(tx: Tx, decidedIn: Conversation, { wakeCondition, wakeAt }: Sleep): Promise<void> {
  await updateLife(tx, {
    sleptAt: (await getLife(tx)).sleptAt ?? tx.now,
    wakeCondition,
    wakeAt,
    waking: 0,
    drowsy: null,
  });
  const self = decidedIn.id === SELF ? decidedIn : await getConversation(tx, SELF);
  await updateSchedule(tx, self, {
    triggers: withoutKinds(scheduleOf(self).triggers, [{ kind: "wish" }, { kind: "bedtime" }, { kind: "wake" }]),
  });
  await requestJob(tx, "decide", self);
  await openRuns(tx, null, "unprompted", { isRoutine: wakeCondition !== "consolidation_complete" });
  const until = wakeCondition === "at_time" && wakeAt !== null ? new Date(wakeAt).toISOString() : wakeCondition;
  tx.log("info", { until }, 'Asleep: messages are stored, and answered on waking. "wake" ends it.');
}

/** Ends a sleep with one self turn. False if the persona was awake. */
export async function wake(tx: Tx, { byTimer }: { byTimer: boolean }): Promise<boolean> {
  const { sleptAt, bedtimeAfter, drowsy } = await getLife(tx);
  if (drowsy !== null) {
    await updateLife(tx, { drowsy: null });
    await requestJob(tx, "decide", await getConversation(tx, SELF));
  }
  if (sleptAt === null) return false;
  const awake = { sleptAt: null, wakeCondition: null, wakeAt: null };
  await updateLife(tx, { ...awake, wokeAt: tx.now, waking: 1, bedtimeAfter: Math.max(bedtimeAfter ?? 0, tx.now) });
  await addTrigger(tx, await getConversation(tx, SELF), { kind: "wake", at: tx.now, sleptAt, byTimer });
  await emit(tx, "woke", null);
  tx.log("info", {}, "Awake");
  return true;
}

/** The operator's call. It also ends the waits that listen for it. */
export async function wakeExplicitly(tx: Tx): Promise<boolean> {
  await signalAll(tx, "explicit_wake");
  return wake(tx, { byTimer: false });
}

/** After the self turn of waking, however it went, lets in the conversations that waited. Returns the slots taken. */
export async function getUp(tx: Tx): Promise<number> {
  if (!(await getLife(tx)).waking) return 0;
  await updateLife(tx, { waking: 0 });
  await emit(tx, "gotUp", null);
  return releaseInSlots(tx, "sleep", (slot) => slotAt(tx, slot));
}

const SLOT_MS = 25 * SECOND;

/** When the nth of many conversations gets its turn. Nobody answers ten chats in the same second. */
export function slotAt(tx: Tx, slot: number): number {
  return tx.settings.pacing ? tx.now + slot * SLOT_MS + lateness(tx, 5 * SLOT_MS) : tx.now;
}
