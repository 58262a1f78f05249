import { distance } from "fastest-levenshtein";
import { HOUR } from "../base/clock.js";
import { type SpeakerId, textOf } from "../base/segment.js";
import { t, UserError, verbatim } from "../base/text.js";
import { type ChatConversation, isOwners } from "../chat/conversations.js";
import { placeOf } from "../chat/duplicates.js";
import type { Command, OpenCommand } from "../hooks/feature.js";
import { enqueueNotice, freshMs } from "../outbox/enqueue.js";
import { tellOwners } from "../outbox/tell-owners.js";
import type { Incoming } from "../ports/connector.js";
import type { Tx } from "../store/transaction.js";

/** A command as someone gave it. */
export interface Order {
  command: Command | OpenCommand;
  argument: string;
}

export function commandsFor({ features, settings }: Tx, conversation: ChatConversation): Command[] {
  const all = features.flatMap(({ commands = [] }) => commands);
  return all.filter((it) => (!it.isOwners || isOwners(settings, conversation)) && (it.isOn?.(settings) ?? true));
}

export function openCommandsOf({ features }: Tx): OpenCommand[] {
  return features.flatMap(({ openCommands = [] }) => openCommands);
}

/**
 * The command that a whole message is, if its speaker may give it there. From anyone else it is just talk. What an owner
 * mistypes in private gets its usage, since the model might well say that it had obeyed.
 */
export function commandIn(
  tx: Tx,
  conversation: ChatConversation,
  { segments, speaker }: Incoming,
  self: SpeakerId | null | undefined,
): Order | null {
  const isOwner = tx.settings.owners.includes(speaker.id);
  const isPrivate = conversation.kind === "private";
  const parts = segments.filter((segment) => segment.kind !== "mention" || segment.speaker !== self);
  if (parts[0]?.kind !== "text") return null;
  const text = textOf(parts).trim();
  const [, typed, argument = ""] = /^[/／]\s?(\p{L}{1,20})[。.!！]?(?:(?:\s+|(?=\d))(.*))?$/su.exec(text) ?? [];
  if (!typed) return null;
  // NFKC turns the letters of a Chinese keyboard into plain ones.
  const word = typed.normalize("NFKC").toLowerCase();
  const isNamed = ({ name, aliases }: Order["command"]): boolean => name === word || aliases.includes(word);
  const every = tx.features.flatMap(({ commands = [] }) => commands);
  const open = !every.some(isNamed) && openCommandsOf(tx).find(isNamed);
  if (open) return { command: open, argument };
  if (!(isOwner || (isPrivate && parts.length === 1))) return null;
  const all = isPrivate ? commandsFor(tx, conversation) : every;
  const command = all.find(isNamed);
  if (!isPrivate) return command?.worksInGroups ? { command, argument } : null;
  if (command && (!argument || command.takesArgument)) return { command, argument };
  return isOwner ? { command: usageFor(command ?? nearestTo(word, all)), argument: "" } : null;
}

function nearestTo(word: string, commands: readonly Command[]): Command | undefined {
  const gap = ({ name, aliases }: Command): number =>
    Math.min(...[name, ...aliases].map((it) => (word.startsWith(it) ? 0 : distance(word, it) / it.length)));
  return commands.filter((command) => gap(command) <= 1 / 2).sort((a, b) => gap(a) - gap(b))[0];
}

function usageFor(command: Command | undefined): Command {
  const usage = command && (command.help ?? verbatim(`/${command.name}`));
  const answer = usage
    ? t(`没有执行。用法：${usage.zh}`, `Nothing was done. Usage: ${usage}`)
    : t("没有这个命令。/帮助 会列出所有命令。", "There is no such command. /help lists them.");
  return { name: "usage", aliases: [], run: async () => answer };
}

const STALE = t("这条命令收到得太晚，没有执行。", "That command came too late, and was not carried out.");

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
  { id, isFresh }: { id: number; isFresh: boolean },
): Promise<void> {
  const isOld = tx.now - placeOf(message, tx.now) > freshMs(tx.settings);
  if ("hear" in command)
    return isFresh && !isOld ? command.hear(tx, conversation, { argument, message, id }) : undefined;
  if (command.liftsGuard && (await isOvertaken(tx, conversation, message))) return;
  const recent = await tx.db
    .selectFrom("messages")
    .select("id")
    .where("conversation", "=", conversation.id)
    .where("at", ">", tx.now - HOUR)
    .where("addressed", "=", "command")
    .limit(ANSWERS_PER_HOUR + 1)
    .execute();
  const isWithinLimit = recent.length <= ANSWERS_PER_HOUR || tx.settings.owners.includes(message.speaker.id);
  const isAnswered = isFresh && isWithinLimit;
  if (!isAnswered && !command.stillCounts?.(conversation, isWithinLimit)) return;
  const isStale = command.goesStale && isOld;
  const answer = isStale
    ? STALE
    : await command.run(tx, conversation, argument, isAnswered, message.quotes).catch(async (error) => {
        if (!(error instanceof UserError)) throw error;
        // A group gets no answer, and an owner must not think that it worked.
        if (conversation.kind !== "private" && command.isOwners)
          await tellOwners(tx, error.text[tx.settings.persona.language]);
        return error.text;
      });
  if (isAnswered && answer && conversation.kind === "private")
    await enqueueNotice(tx, conversation, answer[tx.settings.persona.language]);
  tx.log("info", { conversation: conversation.id, command: command.name }, "Obeyed a command");
}
