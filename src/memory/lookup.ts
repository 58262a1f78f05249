import { audienceOf, OPERATOR } from "../chat/audience.js";
import { findConversation } from "../chat/conversations.js";
import type { Embedder } from "../ports/model.js";
import type { Transactions } from "../store/transaction.js";
import { meaningOf } from "./embeddings.js";
import { catchUpIndex } from "./indexing.js";
import { textOfMessage } from "./lexical.js";
import type { MemoryRecord } from "./records.js";
import { type Hit, type Query, search } from "./search.js";
import { VisibleMemory } from "./visible.js";

export type Found = { text: string; conversation: string; at: number } & (
  | ({ recordId: string } & Pick<MemoryRecord, "document" | "subject" | "state">)
  /** `messageId` is the platform's, and `eventId` ours. */
  | { messageId?: string; eventId: number; speaker: string; correction?: string }
);

/** What a turn in a conversation could recall. With null, it is every record, as the operator sees them. */
export async function searchIn(
  transactions: Pick<Transactions, "run">,
  embedder: Embedder | undefined,
  conversation: string | null,
  query: Query,
): Promise<Found[] | null> {
  if (conversation !== null) await catchUpIndex(transactions); // only messages are indexed late
  const meaning = await meaningOf(transactions, embedder, query.text);
  return transactions.run(async (tx) => {
    const found = conversation === null ? null : await findConversation(tx, conversation);
    if (found === undefined) return null;
    const visible = await VisibleMemory.open(tx, found ? await audienceOf(tx, found) : OPERATOR);
    return (await search(tx, visible, { ...query, meaning })).map(toFound);
  });
}

function toFound(hit: Hit): Found {
  if ("record" in hit) {
    const { id, text, conversation, createdAt, document, subject, state } = hit.record;
    return { text, conversation, document, subject, state, recordId: `r${id}`, at: createdAt };
  }
  const { id, platformId, conversation, at, speaker } = hit.message;
  return {
    text: textOfMessage(hit.message),
    conversation,
    at,
    speaker,
    messageId: platformId ?? undefined,
    eventId: id,
    correction: hit.correction?.text,
  };
}
