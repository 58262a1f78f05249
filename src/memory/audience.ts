import { type Conversation, SELF } from "../inbox/conversations.js";
import type { SpeakerId } from "../inbox/segment.js";
import { privateChatsOf, speakersOf } from "../people/people.js";
import type { Tx } from "../store/transaction.js";
import type { MemoryRecord } from "./records.js";

/** Who is listening in one conversation, and so what may be shown there. It is worked out afresh at each read. */
export interface Audience {
  /** The conversation, and for a private chat that person's other private chats. */
  conversations: string[];
  /** For a private chat, that person's speakers. */
  speakers: SpeakerId[];
  /** Whether records that the operator has promoted count. */
  seesPromoted: boolean;
  isOpen: boolean;
}

export async function audienceOf(tx: Tx, { id, speaker }: Pick<Conversation, "id" | "speaker">): Promise<Audience> {
  const speakers = speaker ? await speakersOf(tx, speaker) : [];
  const conversations = [...new Set([id, ...(await privateChatsOf(tx, speakers))])];
  return { conversations, speakers, seesPromoted: true, isOpen: tx.settings.memory.privacy === "open" };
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
  item: Pick<MemoryRecord, "conversation"> & Partial<Pick<MemoryRecord, "subject" | "promoted">>,
): boolean {
  const { conversation, subject, promoted } = item;
  if (audience.isOpen || audience.conversations.includes(conversation) || (promoted && audience.seesPromoted))
    return true;
  const isPlace = conversation !== SELF && conversation.split(":")[1] !== "private";
  return isPlace && typeof subject === "string" && audience.speakers.includes(subject);
}

/** A way to look records up. Facets only narrow the search: what they find must still pass `maySee`. */
export type Facet = { by: "conversation" | "subject"; key: string } | { by: "promoted" | "all"; key: "" };

export function facetsFor({ conversations, speakers, seesPromoted, isOpen }: Audience): Facet[] {
  if (isOpen) return [{ by: "all", key: "" }];
  return [
    ...conversations.map((key) => ({ by: "conversation", key }) as const),
    ...speakers.map((key) => ({ by: "subject", key }) as const),
    ...(seesPromoted ? [{ by: "promoted", key: "" } as const] : []),
  ];
}

export function facetsOf({ conversation, subject, promoted }: MemoryRecord): Facet[] {
  const own = facetsFor({
    conversations: [conversation],
    speakers: subject ? [subject] : [],
    seesPromoted: promoted === 1,
    isOpen: false,
  });
  return [...own, { by: "all", key: "" }];
}
