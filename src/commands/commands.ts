import { HOUR } from "../clock.js";
import { type ChatConversation, isOwners } from "../inbox/conversations.js";
import type { Segment } from "../inbox/segment.js";
import { setMuted, setOptedOut } from "../life/proactive.js";
import { wakeExplicitly } from "../life/sleep.js";
import { enqueueNotice } from "../outbox/enqueue.js";
import type { Settings } from "../settings.js";
import { readStatus } from "../status.js";
import type { Tx } from "../store/transaction.js";
import { ANSWERS } from "./answers.js";

const ANYONES = { optout: ["别找我", "退订", "stop"], optin: ["可以找我"] };
const OWNERS = { status: ["状态"], wake: ["醒醒"], mute: ["静音"], unmute: ["取消静音"], help: ["帮助"] };

export type Command = keyof typeof ANYONES | keyof typeof OWNERS;

/** The command that a whole private message is, if its speaker may give it. From anyone else it is just talk. */
export function commandIn(
  segments: readonly Segment[],
  conversation: ChatConversation,
  settings: Settings,
): Command | null {
  const [segment, ...others] = segments;
  if (conversation.kind !== "private" || segment?.kind !== "text" || others.length > 0 || segment.text.length > 40)
    return null;
  // NFKC turns the slash and letters of a Chinese keyboard into plain ones.
  const word = /^\/\s*(\p{L}+)[。.!]?$/u.exec(segment.text.normalize("NFKC").trim().toLowerCase())?.[1];
  if (!word) return null;
  const known = Object.entries(isOwners(settings, conversation) ? { ...ANYONES, ...OWNERS } : ANYONES);
  return (known.find(([name, aliases]) => name === word || aliases.includes(word))?.[0] as Command | undefined) ?? null;
}

/** Answers cost no call, but they are sends, and a stranger must not be able to cause any number of those. */
const ANSWERS_PER_HOUR = 6;

/** Obeys a command that has just been stored. A stale one is not answered, and only an opt-out still counts. */
export async function obey(tx: Tx, conversation: ChatConversation, command: Command, isFresh: boolean): Promise<void> {
  if (!isFresh && command !== "optout") return;
  const answer = await carryOut(tx, conversation, command);
  const recent = await tx.db
    .selectFrom("messages")
    .select("id")
    .where("conversation", "=", conversation.id)
    .where("at", ">", tx.now - HOUR)
    .where("state", "=", "command")
    .where("own", "=", 0)
    .limit(ANSWERS_PER_HOUR + 1)
    .execute();
  if (isFresh && (recent.length <= ANSWERS_PER_HOUR || isOwners(tx.settings, conversation)))
    await enqueueNotice(tx, conversation, answer);
  tx.log("info", { conversation: conversation.id, command }, "Obeyed a command");
}

async function carryOut(tx: Tx, conversation: ChatConversation, command: Command): Promise<string> {
  const answers = ANSWERS[tx.settings.persona.language];
  switch (command) {
    case "status":
      return answers.status(await readStatus(tx, tx.now, tx.settings), tx.settings);
    case "wake":
      return (await wakeExplicitly(tx)) ? answers.woken : answers.wasAwake;
    case "mute":
    case "unmute":
      await setMuted(tx, command === "mute");
      return answers[command];
    case "optout":
    case "optin":
      await setOptedOut(tx, conversation, command === "optout");
      return answers[command];
    case "help":
      return answers.help;
  }
}
