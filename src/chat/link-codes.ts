import { randomInt } from "node:crypto";
import { MINUTE } from "../base/clock.js";
import type { Tx } from "../store/transaction.js";
import { type ChatConversation, getChat } from "./conversations.js";
import { link } from "./people.js";

declare module "../store/store.js" {
  interface Tables {
    linkCodes: LinkCodeRow;
  }
}

/** A link under way: issued in one private chat, claimed in another, then confirmed in the first. */
export interface LinkCodeRow {
  conversation: string;
  code: string;
  claimedIn: string | null;
  until: number;
}

const LIFETIME_MS = 10 * MINUTE;
/** No two of these are easily taken for each other. */
const ALPHABET = "ACDEFHJKMNPRTWXY34679";

export async function issueCode(tx: Tx, { id }: ChatConversation): Promise<string> {
  const code = Array.from({ length: 8 }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
  await tx.db
    .deleteFrom("linkCodes")
    .where((eb) => eb.or([eb("conversation", "=", id), eb("until", "<=", tx.now)]))
    .execute();
  await tx.db
    .insertInto("linkCodes")
    .values({ conversation: id, code, claimedIn: null, until: tx.now + LIFETIME_MS })
    .execute();
  return code;
}

/** Returns the chat that issued the code, which must now confirm. A code can be claimed once. */
export async function claimCode(tx: Tx, { id }: ChatConversation, code: string): Promise<ChatConversation | null> {
  const row = await tx.db
    .updateTable("linkCodes")
    .set({ claimedIn: id })
    .where("code", "=", code.toUpperCase())
    .where("claimedIn", "is", null)
    .where("conversation", "!=", id)
    .where("until", ">", tx.now)
    .returning("conversation")
    .executeTakeFirst();
  return row ? getChat(tx, row.conversation) : null;
}

/** Returns the chat that had claimed this one's code, now linked with it. */
export async function confirmLink(tx: Tx, conversation: ChatConversation): Promise<ChatConversation | null> {
  const row = await tx.db
    .deleteFrom("linkCodes")
    .where("conversation", "=", conversation.id)
    .where("claimedIn", "is not", null)
    .where("until", ">", tx.now)
    .returning("claimedIn")
    .executeTakeFirst();
  const other = row?.claimedIn ? await getChat(tx, row.claimedIn) : null;
  if (other?.speaker && conversation.speaker) await link(tx, conversation.speaker, other.speaker);
  return other;
}
