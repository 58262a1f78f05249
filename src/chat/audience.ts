import type { SpeakerId } from "../base/segment.js";
import type { Flag } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { type Conversation, SELF } from "./conversations.js";
import { hiddenPlaces } from "./erasures.js";
import { privateChatsOf, speakersOf } from "./people.js";
import { type Stay, staysOf } from "./stays.js";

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
  /** The times for which groups may be seen. Only `groupsAudience` gives any. */
  stays?: readonly Stay[];
}

export async function audienceOf(tx: Tx, { id, speaker }: Pick<Conversation, "id" | "speaker">): Promise<Audience> {
  const speakers = speaker ? await speakersOf(tx, speaker) : [];
  const hidden = await hiddenPlaces(tx);
  const conversations = [...new Set([id, ...(await privateChatsOf(tx, speakers))])].filter(
    (it) => !hidden.includes(it),
  );
  return { conversations, hidden, speakers, seesPromoted: true, isOpen: tx.settings.memory.privacy === "open" };
}

/**
 * What `memory.groupsInPrivate` adds to a private chat's audience, or null if it adds nothing. It is an audience of its
 * own, which only recall asks for, so that nothing which can change or list records ever reaches a group through it.
 */
export async function groupsAudience(tx: Tx, { speakers, hidden }: Audience): Promise<Audience | null> {
  const stays = tx.settings.memory.groupsInPrivate ? await staysOf(tx, speakers) : [];
  if (stays.length === 0) return null;
  return { conversations: [], speakers: [], seesPromoted: false, isOpen: false, hidden, stays };
}

/** The conversations in which to look for what an audience may see, which may be only a part of them. */
export function placesOf({ conversations, stays = [] }: Audience): string[] {
  return [...new Set([...conversations, ...stays.map(({ conversation }) => conversation)])];
}

/** What is written in a conversation is stored under it, so a writer is shown nothing from any other. */
export function writersAudience(conversation: string): Audience {
  return { conversations: [conversation], speakers: [], seesPromoted: false, isOpen: false };
}

/** The operator's, who sees all. */
export const OPERATOR: Audience = { conversations: [], speakers: [], seesPromoted: true, isOpen: true };

interface Origin {
  conversation: string;
  subject?: SpeakerId | null;
  promoted?: Flag;
  /** When a message, or each source of a record, was said. Null is a time that is no longer known. */
  times?: readonly (number | null)[];
}

/** Keeps what is private in its place. Every record and every recalled message passes through here on its way to a prompt. */
export function maySee(audience: Audience, { conversation, subject, promoted, times = [] }: Origin): boolean {
  if (audience.hidden?.includes(conversation)) return false;
  if (audience.isOpen || audience.conversations.includes(conversation) || (promoted && audience.seesPromoted))
    return true;
  const stays = audience.stays?.filter((stay) => stay.conversation === conversation) ?? [];
  const wasThere = (at: number | null): boolean =>
    at !== null && stays.some(({ firstAt, lastAt }) => firstAt <= at && at <= lastAt);
  if (times.length > 0 && times.every(wasThere)) return true;
  const isPlace = conversation !== SELF && conversation.split(":")[1] !== "private";
  return isPlace && typeof subject === "string" && audience.speakers.includes(subject);
}
