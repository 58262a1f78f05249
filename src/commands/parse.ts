import type { Command } from "../hooks/feature.js";
import { type ChatConversation, isOwners } from "../inbox/conversations.js";
import type { Segment } from "../inbox/segment.js";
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
