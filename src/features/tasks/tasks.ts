import { z } from "zod";
import { prefixOf } from "../../base/quoting.js";
import { type Text, t, UserError } from "../../base/text.js";
import { getConversation } from "../../chat/conversations.js";
import { updateLife } from "../../chat/life.js";
import { type Exposure, triggerOf } from "../../chat/schedule.js";
import { dropTriggers } from "../../chat/turns.js";
import type { Events } from "../../hooks/feature.js";
import { conform } from "../../model/shape.js";
import { enqueueNotice } from "../../outbox/enqueue.js";
import type { Flag, Session } from "../../store/store.js";
import type { Tx } from "../../store/transaction.js";
import { requestTasks } from "./mailbox.js";

declare module "../../chat/life.js" {
  interface Life {
    /** Turns of personal time that have been granted and not yet taken. */
    personalLeft: number;
  }
}

declare module "../../chat/decision.js" {
  interface Decision {
    work?: unknown;
  }
}

declare module "../../chat/schedule.js" {
  interface Triggers {
    task: { id: number } & Exposure;
    personal: { left: number };
  }
}

declare module "../../store/store.js" {
  interface Tables {
    tasks: Numbered<TaskRow>;
  }
}

/** An owner's task. Its turns run in the owner's private chat, and so in that audience. */
export interface TaskRow {
  id: number;
  conversation: string;
  text: string;
  /** The persona's own note from one turn to the next. */
  progress: string;
  turns: number;
  /** One of its turns was exposed, so all that follow are. */
  exposed: Flag;
  state: "open" | "done" | "unfinished";
  at: number;
}

const TEXTS = {
  taskEnded: (id: number, isDone: boolean) =>
    t(
      `任务 ${id} ${isDone ? "已完成" : "没做完就停了"}。`,
      `Task ${id} ${isDone ? "is done" : "stopped before it was done"}.`,
    ),
};

function findTask({ db }: Session, id: number): Promise<TaskRow | undefined> {
  return db.selectFrom("tasks").selectAll().where("id", "=", id).executeTakeFirst();
}

export function openTasks({ db }: Session): Promise<TaskRow[]> {
  return db.selectFrom("tasks").selectAll().where("state", "=", "open").orderBy("id").execute();
}

/** The owner hears of every ending: from the persona if it spoke, and otherwise from us. */
export async function endTask(
  tx: Tx,
  { id, conversation }: TaskRow,
  state: "done" | "unfinished",
  hasReported = false,
): Promise<void> {
  await tx.db.updateTable("tasks").set({ state }).where("id", "=", id).execute();
  if (!hasReported)
    await enqueueNotice(
      tx,
      await getConversation(tx, conversation),
      TEXTS.taskEnded(id, state === "done")[tx.settings.persona.language],
    );
}

/** Ends one task, and the turn that has it in hand. Its owner is told, unless they asked for it `from` that chat. */
export async function stopTask(tx: Tx, id: number, from?: string): Promise<Text> {
  const open = await openTasks(tx);
  const task = open.find((it) => it.id === id);
  if (!task) throw new UserError(t(`没有进行中的任务 ${id}。`, `No task ${id} is open.`));
  // Only the oldest is ever in hand.
  if (task === open[0]) await dropTriggers(tx, task.conversation, "task");
  await endTask(tx, task, "unfinished", from === task.conversation);
  await requestTasks(tx);
  return t(`已停止任务 ${id}。`, `Task ${id} is stopped.`);
}

const reportSchema = z
  .object({ done: z.boolean().catch(false), progress: z.string().optional().catch(undefined) })
  .catch({ done: false });

/** Takes in what a turn of work or of personal time says of its progress. */
export async function noteProgress(
  tx: Tx,
  { conversation, turn, triggers, decision, hasWords }: Events["decided"],
): Promise<void> {
  const [trigger, isPersonal] = [triggerOf(triggers, "task"), triggerOf(triggers, "personal")];
  if (!trigger && !isPersonal) return;
  const { done, progress } = reportSchema.parse(conform(decision.work, reportSchema));
  const task = trigger && (await findTask(tx, trigger.id));
  if (task?.conversation === conversation.id && task.state === "open") {
    if (turn.exposed) await tx.db.updateTable("tasks").set({ exposed: 1 }).where("id", "=", task.id).execute();
    if (progress)
      await tx.db
        .updateTable("tasks")
        .set({ progress: prefixOf(progress, 1000) })
        .where("id", "=", task.id)
        .execute();
    if (done) await endTask(tx, task, "done", hasWords);
  }
  if (isPersonal && done) await updateLife(tx, { personalLeft: 0 });
  await requestTasks(tx);
}
