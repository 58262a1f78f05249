import { HOUR } from "../clock.js";
import type { Incoming } from "../connector/port.js";
import { type ChatConversation, isOwners } from "../inbox/conversations.js";
import { enqueueNotice } from "../outbox/enqueue.js";
import type { Tx } from "../store/transaction.js";
import type { Order } from "./parse.js";

/** Answers cost no call, but they are sends, and a stranger must not be able to cause any number of those. */
const ANSWERS_PER_HOUR = 10;

/** Whether it was fetched from history after a command that was sent later. */
async function isOvertaken({ db }: Tx, { id }: ChatConversation, { fromHistory, sentAt }: Incoming): Promise<boolean> {
  if (!fromHistory) return false;
  const later = await db
    .selectFrom("messages")
    .select("id")
    .where("conversation", "=", id)
    .where("at", ">", sentAt - HOUR) // for the index, with room for a clock that is behind the platform's
    .where("sentAt", ">", sentAt)
    .where("addressed", "=", "command")
    .limit(1)
    .execute();
  return later.length > 0;
}

/** Obeys a command that has just been stored. The limit on answers is also what keeps link codes from being guessed. */
export async function obey(
  tx: Tx,
  conversation: ChatConversation,
  { command, argument }: Order,
  message: Incoming,
  isFresh: boolean,
): Promise<void> {
  if (command.liftsGuard && (await isOvertaken(tx, conversation, message))) return;
  const recent = await tx.db
    .selectFrom("messages")
    .select("id")
    .where("conversation", "=", conversation.id)
    .where("at", ">", tx.now - HOUR)
    .where("addressed", "=", "command")
    .limit(ANSWERS_PER_HOUR + 1)
    .execute();
  const isWithinLimit = recent.length <= ANSWERS_PER_HOUR || isOwners(tx.settings, conversation);
  const isAnswered = isFresh && isWithinLimit;
  if (!isAnswered && !command.stillCounts?.(conversation, isWithinLimit)) return;
  const answer = await command.run(tx, conversation, argument);
  if (isAnswered) await enqueueNotice(tx, conversation, answer[tx.settings.persona.language]);
  tx.log("info", { conversation: conversation.id, command: command.name }, "Obeyed a command");
}
