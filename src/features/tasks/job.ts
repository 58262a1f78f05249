import { MINUTE } from "../../base/clock.js";
import { type Conversation, getConversation, isOwners, SELF } from "../../chat/conversations.js";
import { getLife, updateLife } from "../../chat/life.js";
import { addTrigger, scheduleOf, triggerOf } from "../../chat/schedule.js";
import { closeTurn, currentTurn, dropTriggers, triggersOf } from "../../chat/turns.js";
import { fallAsleep } from "../../life/sleep.js";
import type { Job } from "../../store/scheduler.js";
import type { Transactions, Tx } from "../../store/transaction.js";
import { claimLease, earliest, finishWork, type Next } from "../../store/work.js";
import { type LifeEvent, MAX_PERSONAL_TURNS } from "./mailbox.js";
import { endTask, openTasks, type TaskRow } from "./tasks.js";
import { closeVisit, openVisits, VISIT_SILENCE_MS } from "./visits.js";

/** Someone who spoke this lately is still there, and work waits for them. */
const PRESENT_MS = MINUTE;

/** The tasks job. It calls no model: work and personal time are triggers for the same turn that messages open. */
export function tasksJob(transactions: Transactions): Job {
  return (key) =>
    transactions.run(async (tx) => {
      if (await claimLease(tx, "phase", key)) await finishWork(tx, "phase", key, await takeStep(tx));
    });
}

async function takeStep(tx: Tx): Promise<Next> {
  const { now } = tx;
  const mail = await tx.db.selectFrom("mailbox").selectAll().orderBy("id").limit(1).executeTakeFirst();
  const event: LifeEvent | null = JSON.parse(mail?.event ?? "null");
  if (mail) await tx.db.deleteFrom("mailbox").where("id", "=", mail.id).execute();
  if (event && event.kind !== "stop") return take(tx, event).then(() => ({ at: now }));

  const [life, visits, tasks] = [await getLife(tx), await openVisits(tx), await openTasks(tx)];
  const over = visits.filter(({ quietAt, turn }) => quietAt + VISIT_SILENCE_MS <= now && turn === null).slice(0, 50);
  const step = nextStep({
    isStopping: event !== null,
    isAsleep: life.sleptAt !== null || life.waking === 1,
    hasVisitToClose: over.length > 0,
    isVisiting: visits.some(({ quietAt }) => quietAt + PRESENT_MS > now),
    hasTask: tasks.length > 0,
    hasPersonalTime: life.personalLeft > 0,
  });
  if (step === "stop") await stop(tx, visits, tasks);
  if (step === "close") for (const conversation of over) await closeVisit(tx, conversation);
  const hasEndedTask = step === "work" && tasks[0] !== undefined && (await work(tx, tasks[0]));
  if (step === "personal") await spendPersonalTime(tx, life.personalLeft);
  if (step === "stop" || step === "close" || hasEndedTask) return { at: now };
  // While something is in hand, this looks again each minute. A look costs no call.
  const isInHand = tasks.length > 0 || life.personalLeft > 0;
  return earliest([
    { at: isInHand ? now + MINUTE : null },
    ...visits.map(({ quietAt }) => ({ at: Math.max(quietAt + VISIT_SILENCE_MS, now + MINUTE) })),
  ]);
}

async function take(tx: Tx, event: Exclude<LifeEvent, { kind: "stop" }>): Promise<void> {
  if (event.kind === "grant_personal") {
    const self = await getConversation(tx, SELF);
    const turn = await currentTurn(tx, self);
    if (turn?.state === "failed") await closeTurn(tx, self, turn); // or it would end this grant too
    return updateLife(tx, { personalLeft: Math.min(event.turns, MAX_PERSONAL_TURNS) });
  }
  const conversation = await getConversation(tx, event.conversation);
  if (event.kind === "task")
    await tx.db
      .insertInto("tasks")
      .values({
        conversation: conversation.id,
        text: event.text,
        progress: "",
        turns: 0,
        exposed: 0,
        state: "open",
        at: event.at ?? tx.now,
      })
      .execute();
  else
    await (event.kind === "goodbye"
      ? closeVisit(tx, conversation)
      : addTrigger(tx, conversation, { kind: "visit", at: tx.now }));
}

/** Where a trigger of this kind has got to, if one was given. */
async function progressOf(
  tx: Tx,
  conversation: Conversation,
  kind: "task" | "personal",
): Promise<"underWay" | "failed" | null> {
  const turn = await currentTurn(tx, conversation);
  if (triggerOf(scheduleOf(conversation).triggers, kind)) return "underWay";
  return turn && triggerOf(triggersOf(turn), kind) ? (turn.state === "failed" ? "failed" : "underWay") : null;
}

/** Gives a task its next turn. True if it has ended instead. */
async function work(tx: Tx, task: TaskRow): Promise<boolean> {
  const conversation = await getConversation(tx, task.conversation);
  const progress = await progressOf(tx, conversation, "task");
  if (progress === "underWay") return false;
  const hasFailed = progress === "failed" && task.turns > 0;
  if (hasFailed || task.turns >= tx.settings.life.taskTurns || !isOwners(tx.settings, conversation))
    return endTask(tx, task, "unfinished").then(() => true);
  await tx.db
    .updateTable("tasks")
    .set({ turns: task.turns + 1 })
    .where("id", "=", task.id)
    .execute();
  await addTrigger(tx, conversation, { kind: "task", id: task.id, at: tx.now, isExposed: task.exposed === 1 });
  return false;
}

async function spendPersonalTime(tx: Tx, left: number): Promise<void> {
  const self = await getConversation(tx, SELF);
  const progress = await progressOf(tx, self, "personal");
  if (progress === "underWay") return;
  if (progress === "failed") return updateLife(tx, { personalLeft: 0 });
  await updateLife(tx, { personalLeft: left - 1 });
  await addTrigger(tx, self, { kind: "personal", left: left - 1, at: tx.now });
}

/** Closes all that is open, and leaves the persona asleep until the operator wakes it. */
async function stop(tx: Tx, visits: Conversation[], tasks: TaskRow[]): Promise<void> {
  for (const conversation of visits) await closeVisit(tx, conversation);
  for (const task of tasks) await endTask(tx, task, "unfinished");
  await updateLife(tx, { personalLeft: 0 });
  for (const id of new Set([SELF, ...tasks.map(({ conversation }) => conversation)]))
    await dropTriggers(tx, id, "task", "personal");
  await fallAsleep(tx, await getConversation(tx, SELF), { wakeCondition: "explicit_wake", wakeAt: null });
}

export type Step = "stop" | "sleep" | "close" | "visit" | "work" | "personal" | "park";

export interface Moment {
  isStopping: boolean;
  isAsleep: boolean;
  hasVisitToClose: boolean;
  isVisiting: boolean;
  hasTask: boolean;
  hasPersonalTime: boolean;
}

/** What this moment calls for. Closing a visit costs no call, so it does not disturb a sleep. */
export function nextStep({
  isStopping,
  isAsleep,
  hasVisitToClose,
  isVisiting,
  hasTask,
  hasPersonalTime,
}: Moment): Step {
  if (isStopping) return "stop";
  if (hasVisitToClose) return "close";
  if (isAsleep) return "sleep";
  if (isVisiting) return "visit";
  if (hasTask) return "work";
  return hasPersonalTime ? "personal" : "park";
}
