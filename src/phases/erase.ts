import type { Conversation } from "../inbox/conversations.js";
import type { Message } from "../inbox/messages.js";
import { agendaOf, isAsked, updateAgenda } from "../plans/agenda.js";
import type { Tx } from "../store/transaction.js";
import { abandonTurn, cuesOf, currentTurn } from "../turn/turns.js";
import type { LifeEvent } from "./mailbox.js";

/**
 * Erases the tasks that these messages gave, or with null all of a conversation's tasks and its person's requests'
 * comments. Neither is a message, so the turns that have them in hand are ended here.
 */
export async function eraseBusiness(
  tx: Tx,
  conversation: Conversation,
  messages: readonly Pick<Message, "storedAt">[] | null,
): Promise<void> {
  const { db } = tx;
  const { id, speaker } = conversation;
  if (speaker === null) return;
  // A command and its task are stored in one transaction, and so at one time.
  const isMeant = (at: number): boolean => messages?.some(({ storedAt }) => storedAt === at) ?? true;
  for (const mail of await db.selectFrom("mailbox").selectAll().execute()) {
    const event: LifeEvent = JSON.parse(mail.event);
    if (event.kind === "task" && event.conversation === id && isMeant(event.at ?? 0))
      await db.deleteFrom("mailbox").where("id", "=", mail.id).execute();
  }
  const tasks = (await db.selectFrom("tasks").select(["id", "at"]).where("conversation", "=", id).execute()).filter(
    ({ at }) => isMeant(at),
  );
  for (const task of tasks) await db.deleteFrom("tasks").where("id", "=", task.id).execute();
  if (!messages)
    await db
      .updateTable("requests")
      .set({ comment: "", remark: null, words: null })
      .where("speaker", "=", speaker)
      .execute();
  if (messages && tasks.length === 0) return;

  await updateAgenda(tx, conversation, { cues: agendaOf(conversation).cues?.filter((cue) => !isAsked(cue)) });
  const turn = await currentTurn(tx, conversation);
  if (turn && cuesOf(turn).some(isAsked)) await abandonTurn(tx, turn);
}
