import type { Conversation } from "../inbox/conversations.js";
import type { Media } from "../senses/port.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";

export async function stickerLines(_tx: Tx, _conversation: Conversation): Promise<string[]> {
  return [];
}

/** The id of the sticker of this name, if it may be used in this conversation. */
export async function stickerNamed(_tx: Tx, _conversation: Conversation, _name: string): Promise<number | null> {
  return null;
}

/** Null if it has been removed since. */
export async function stickerMedia(_session: Session, _id: number): Promise<Media | null> {
  return null;
}
