import { t, UserError } from "../../base/text.js";
import { findConversation, isChat, isOwners } from "../../chat/conversations.js";
import type { Tx } from "../../store/transaction.js";
import { NO_CONNECTOR, requestWork } from "../../store/work.js";

declare module "../../store/store.js" {
  interface WorkKinds {
    phase: true;
  }
  interface Tables {
    mailbox: Numbered<MailRow>;
  }
}

/** What steers the persona's life from outside. A message is a visit too, and needs no event. */
export type LifeEvent =
  | { kind: "visit" | "goodbye"; conversation: string }
  | { kind: "task"; conversation: string; text: string; at?: number }
  | { kind: "grant_personal"; turns: number }
  | { kind: "stop" };

export interface MailRow {
  id: number;
  /** JSON: `LifeEvent`. */
  event: string;
}

export const MAX_TASK_LENGTH = 2000;
export const MAX_PERSONAL_TURNS = 20;

export function requestTasks(tx: Tx, at: number = tx.now): Promise<void> {
  return requestWork(tx, { kind: "phase", key: "all", lane: NO_CONNECTOR }, at);
}

/** Stores an event. The tasks job takes each once, in order. */
export async function postEvent(tx: Tx, event: LifeEvent): Promise<void> {
  const conversation = "conversation" in event ? await findConversation(tx, event.conversation) : null;
  if (conversation === undefined || (conversation && !isChat(conversation)))
    throw new UserError(
      t(
        "没有这个对话。请写成 qq:private:20001 这样的格式。",
        "There is no such conversation. Write it as in qq:private:20001.",
      ),
    );
  if (event.kind === "task" && !(conversation && isOwners(tx.settings, conversation)))
    throw new UserError(t("任务只能放在主人的私聊里。", "A task belongs in an owner's private chat."));
  if (event.kind === "task" && (!event.text.trim() || event.text.length > MAX_TASK_LENGTH))
    throw new UserError(t(`任务应为 1 到 ${MAX_TASK_LENGTH} 个字。`, `A task is 1 to ${MAX_TASK_LENGTH} characters.`));
  await tx.db
    .insertInto("mailbox")
    .values({ event: JSON.stringify({ ...event, at: tx.now }) })
    .execute();
  await requestTasks(tx);
}
