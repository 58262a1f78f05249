import type { SpeakerId } from "../base/segment.js";
import type { Flag } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { type Conversation, SELF } from "./conversations.js";
import { hiddenPlaces } from "./erasures.js";
import { privateChatsOf, speakersOf } from "./people.js";

/** Who is listening in one conversation, and so what may be shown there. It is worked out afresh at each read. */
export interface Audience {
  /** The conversation, and for a private chat that person's other private chats. */
  conversations: string[];
  /** For a private chat, that person's speakers. */
  speakers: SpeakerId[];
  /** Whether records that the operator has promoted count. */
  seesPromoted: boolean;
  isOpen: boolean;
  /** Conversations that are being erased. Nothing of theirs may be shown, whatever else allows it. */
  hidden?: readonly string[];
}

export async function audienceOf(tx: Tx, { id, speaker }: Pick<Conversation, "id" | "speaker">): Promise<Audience> {
  const speakers = speaker ? await speakersOf(tx, speaker) : [];
  const hidden = await hiddenPlaces(tx);
  const conversations = [...new Set([id, ...(await privateChatsOf(tx, speakers))])].filter(
    (it) => !hidden.includes(it),
  );
  return { conversations, hidden, speakers, seesPromoted: true, isOpen: tx.settings.memory.privacy === "open" };
}

/** What is written in a conversation is stored under it, so a writer is shown nothing from any other. */
export function writersAudience(conversation: string): Audience {
  return { conversations: [conversation], speakers: [], seesPromoted: false, isOpen: false };
}

/** The operator's, who sees all. */
export const OPERATOR: Audience = { conversations: [], speakers: [], seesPromoted: true, isOpen: true };

/** Keeps what is private in its place. Every record and every recalled message passes through here on its way to a prompt. */
export function maySee(
  audience: Audience,
  { conversation, subject, promoted }: { conversation: string; subject?: SpeakerId | null; promoted?: Flag },
): boolean {
  if (audience.hidden?.includes(conversation)) return false;
  if (audience.isOpen || audience.conversations.includes(conversation) || (promoted && audience.seesPromoted))
    return true;
  const isPlace = conversation !== SELF && conversation.split(":")[1] !== "private";
  return isPlace && typeof subject === "string" && audience.speakers.includes(subject);
}
