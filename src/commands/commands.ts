import { HOUR } from "../clock.js";
import type { Incoming } from "../connector/port.js";
import { type ChatConversation, isOwners } from "../inbox/conversations.js";
import { setMuted, setOptedOut } from "../life/proactive.js";
import { wakeExplicitly } from "../life/sleep.js";
import { enqueueNotice } from "../outbox/enqueue.js";
import { readStatus } from "../status.js";
import type { Tx } from "../store/transaction.js";
import { ANSWERS } from "./answers.js";
import { answerRequest, listRequests, steer } from "./hands.js";
import { correctBelief, forgetOwn, linkStep, listOwn } from "./memory.js";
import type { Command } from "./parse.js";

/** Answers cost no call, but they are sends, and a stranger must not be able to cause any number of those. */
const ANSWERS_PER_HOUR = 10;

/** These lift a guard, which a later command may have been meant to set. */
const LOOSENING: readonly Command["name"][] = ["unmute", "optin", "confirm"];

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
  command: Command,
  message: Incoming,
  isFresh: boolean,
): Promise<void> {
  if (LOOSENING.includes(command.name) && (await isOvertaken(tx, conversation, message))) return;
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
  // A wish to be left alone or forgotten counts however late it arrives.
  const stillCounts = command.name === "optout" ? !conversation.optedOut : command.name === "forget" && isWithinLimit;
  if (!isAnswered && !stillCounts) return;
  const answer = await carryOut(tx, conversation, command);
  if (isAnswered) await enqueueNotice(tx, conversation, answer);
  tx.log("info", { conversation: conversation.id, command: command.name }, "Obeyed a command");
}

async function carryOut(tx: Tx, conversation: ChatConversation, { name, argument }: Command): Promise<string> {
  const answers = ANSWERS[tx.settings.persona.language];
  switch (name) {
    case "status":
      return answers.status(await readStatus(tx, tx.now, tx.settings), tx.settings);
    case "wake":
      return (await wakeExplicitly(tx)) ? answers.woken : answers.wasAwake;
    case "mute":
    case "unmute":
      await setMuted(tx, name === "mute");
      return answers[name];
    case "optout":
    case "optin":
      await setOptedOut(tx, conversation, name === "optout");
      return answers[name];
    case "help":
      return isOwners(tx.settings, conversation) ? `${answers.ownersHelp}\n${answers.help}` : answers.help;
    case "memory":
      return listOwn(tx, conversation, answers);
    case "forget":
      return forgetOwn(tx, conversation, argument, answers);
    case "correct":
      return correctBelief(tx, argument, answers);
    case "requests":
      return listRequests(tx, answers);
    case "approve":
    case "decline":
      return answerRequest(tx, name === "approve", argument, answers);
    case "task":
    case "personal":
    case "bye":
      return steer(tx, conversation, name, argument, answers);
    default:
      return linkStep(tx, conversation, name, argument, answers);
  }
}
