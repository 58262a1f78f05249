import { type Audience, audienceOf, groupsAudience, OPERATOR } from "../chat/audience.js";
import { findConversation } from "../chat/conversations.js";
import { getLife } from "../chat/life.js";
import { type Excerpt, referenceIn } from "../hooks/reference.js";
import type { Embedder } from "../ports/model.js";
import type { Session } from "../store/store.js";
import type { Transactions, Tx } from "../store/transaction.js";
import { type Embedding, embedQuery } from "./embeddings.js";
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

type Searched = Session & Pick<Transactions, "run">;

/** The records and messages that a turn in a conversation could recall. With null, it is every record, as the operator sees them. */
export async function searchIn(
  engine: Searched,
  embedder: Embedder | undefined,
  conversation: string | null,
  query: Query,
): Promise<Found[] | null> {
  return searchMemory(engine, await embedQuery(engine, embedder, query.text), conversation, query);
}

/** As `searchIn`, in turns with the conversation's documents, which it may have before anything is said there. */
export async function searchAllIn(
  engine: Searched,
  embedder: Embedder | undefined,
  conversation: string | null,
  query: Query,
): Promise<(Found | Excerpt)[] | null> {
  const { text, limit } = query;
  const embedding = await embedQuery(engine, embedder, text);
  const hits = await searchMemory(engine, embedding, conversation, query);
  if (conversation === null) return hits;
  const reference = await engine.run(async (tx) => referenceIn(tx, conversation, await getLife(tx)));
  if (!reference) return hits;
  const nearest = embedding ? await reference.nearest(engine, conversation, embedding) : [];
  const excerpts = await engine.run((tx) => reference.find(tx, conversation, { text, nearest, limit, isSearch: true }));
  const all: (Found | Excerpt)[] = hits ?? [];
  for (const [rank, excerpt] of excerpts.entries()) all.splice(2 * rank, 0, excerpt);
  return hits || all.length > 0 ? all.slice(0, limit) : null;
}

async function searchMemory(
  engine: Searched,
  embedding: Embedding | null,
  conversation: string | null,
  query: Query,
): Promise<Found[] | null> {
  if (conversation !== null) await catchUpIndex(engine); // only messages are indexed late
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
