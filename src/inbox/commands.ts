import { HOUR } from "../base/clock.js";
import type { Segment } from "../base/segment.js";
import { type ChatConversation, isOwners } from "../chat/conversations.js";
import type { Command } from "../hooks/feature.js";
import { enqueueNotice } from "../outbox/enqueue.js";
import type { Incoming } from "../ports/connector.js";
import type { Tx } from "../store/transaction.js";

/** A command as someone gave it. */
export interface Order {
  command: Command;
  argument: string;
}

export function commandsFor({ features, settings }: Tx, conversation: ChatConversation): Command[] {
  const all = features.flatMap(({ commands = [] }) => commands);
  return all.filter((command) => !command.isOwners || isOwners(settings, conversation));
}

/** The command that a whole private message is, if its speaker may give it. From anyone else it is just talk. */
export function commandIn(tx: Tx, conversation: ChatConversation, segments: readonly Segment[]): Order | null {
  const [segment, ...others] = segments;
  if (conversation.kind !== "private" || segment?.kind !== "text" || others.length > 0) return null;
  const [, typed, argument = ""] = /^[/／]\s?(\p{L}{1,12})[。.!！]?(?:\s+(.*))?$/su.exec(segment.text.trim()) ?? [];
  if (!typed) return null;
  // NFKC turns the letters of a Chinese keyboard into plain ones.
  const word = typed.normalize("NFKC").toLowerCase();
  const command = commandsFor(tx, conversation).find(({ name, aliases }) => name === word || aliases.includes(word));
  return command && (!argument || command.takesArgument) ? { command, argument } : null;
}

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
  const answer = await command.run(tx, conversation, argument, isAnswered);
  if (isAnswered && answer) await enqueueNotice(tx, conversation, answer[tx.settings.persona.language]);
  tx.log("info", { conversation: conversation.id, command: command.name }, "Obeyed a command");
}
