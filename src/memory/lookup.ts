import { type Audience, audienceOf, groupsAudience, OPERATOR } from "../chat/audience.js";
import { findConversation } from "../chat/conversations.js";
import type { Embedder } from "../ports/model.js";
import type { Session } from "../store/store.js";
import type { Transactions, Tx } from "../store/transaction.js";
import { embedQuery } from "./embeddings.js";
import { meaningWithGroups, searchWithGroups } from "./groups.js";
import { catchUpIndex } from "./indexing.js";
import { textOfMessage } from "./lexical.js";
import type { MemoryRecord } from "./records.js";
import type { Hit, Query } from "./search.js";
import { VisibleMemory } from "./visible.js";

export type Found = { text: string; conversation: string; at: number } & (
  | ({ recordId: string } & Pick<MemoryRecord, "document" | "subject" | "state">)
  /** `messageId` is the platform's, and `eventId` ours. */
  | { messageId?: string; eventId: number; speaker: string; correction?: string }
);

/** What a turn in a conversation could recall. With null, it is every record, as the operator sees them. */
export async function searchIn(
  engine: Session & Pick<Transactions, "run">,
  embedder: Embedder | undefined,
  conversation: string | null,
  query: Query,
): Promise<Found[] | null> {
  if (conversation !== null) await catchUpIndex(engine); // only messages are indexed late
  const embedding = await embedQuery(engine, embedder, query.text);
  const listeners = embedding && (await engine.run((tx) => audienceIn(tx, conversation)));
  const groups = listeners && (await engine.run((tx) => groupsAudience(tx, listeners)));
  const meaning =
    embedding &&
    listeners &&
    (await meaningWithGroups(engine, { audience: listeners, groups }, embedding, query.limit));
  return engine.run(async (tx) => {
    const audience = await audienceIn(tx, conversation);
    return (
      audience &&
      (await searchWithGroups(tx, await VisibleMemory.open(tx, audience), { ...query, meaning })).map(toFound)
    );
  });
}

async function audienceIn(tx: Tx, conversation: string | null): Promise<Audience | null> {
  if (conversation === null) return OPERATOR;
  const found = await findConversation(tx, conversation);
  return found ? audienceOf(tx, found) : null;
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
