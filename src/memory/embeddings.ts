import { HOUR } from "../base/clock.js";
import { estimateTokens, prefixOf } from "../base/quoting.js";
import type { Audience } from "../chat/audience.js";
import { closeCall, type OpenCall, openIfAllowed } from "../model/calls.js";
import type { Embedder } from "../ports/model.js";
import type { Job } from "../store/scheduler.js";
import type { Session } from "../store/store.js";
import type { Transactions, Tx } from "../store/transaction.js";
import { claimLease, finishWork, NO_CONNECTOR, requestWork } from "../store/work.js";
import { likenessTo, readVector, signatureOf, similarityOf, storeVector, toVector, type Vector } from "./vectors.js";
import { VisibleMemory } from "./visible.js";

/** A text's vector, and the model whose space it is in. */
export interface Embedding {
  model: string;
  vector: Vector;
}

/** What a text calls up by its meaning. It was found outside the transaction, so each record must be read again. */
export interface Meaning {
  /** Ids of records, nearest first. */
  nearest: number[];
  /** The same for the groups of a private chat's person. */
  inGroups?: Meaning;
  /** The same for documents, as their `Reference` knows them. */
  passages?: number[];
}

const MIN_SIMILARITY = 0.3;
/** How many of the best signatures have their vectors compared. More follow while these hold what may not be shown. */
const SHORTLIST = 200;
const MAX_SHORTLISTS = 10;
/** The smallest batch that any common provider allows. */
const BATCH = 10;
const MAX_INPUT = 500;
const SIGNED_AT_ONCE = 100;
/** Between those batches, so that a reply meets one at most. */
const BREATH_MS = 25;

/** Compares a query with all that an audience may see. That grows with memory, so `store` must not be a transaction. */
export async function meaningIn(
  store: Session,
  audience: Audience,
  { model, vector }: Embedding,
  limit = 20,
): Promise<Meaning> {
  const visible = await VisibleMemory.open(store, audience);
  const likeness = likenessTo(vector);
  const guesses = (await visible.signatures(model)).map(({ id, signature }) => ({ id, score: likeness(signature) }));
  guesses.sort((a, b) => b.score - a.score);
  const ids = [...new Set(guesses.slice(0, MAX_SHORTLISTS * SHORTLIST).map(({ id }) => id))];

  const nearest: number[] = [];
  for (let from = 0, hasHidden = true; hasHidden && from < ids.length; from += SHORTLIST) {
    hasHidden = false;
    for (const id of await bySimilarity(store, ids.slice(from, from + SHORTLIST), vector)) {
      if (await visible.record(id)) nearest.push(id);
      else hasHidden = true;
      if (nearest.length >= limit) return { nearest };
    }
  }
  return { nearest };
}

async function bySimilarity({ db }: Session, ids: number[], query: Vector): Promise<number[]> {
  const rows = await db.selectFrom("records").select(["id", "embedding"]).where("id", "in", ids).execute();
  return rows
    .map(({ id, embedding }) => ({ id, similarity: similarityOf(query, readVector(embedding ?? "")) }))
    .filter(({ similarity }) => similarity >= MIN_SIMILARITY)
    .sort((a, b) => b.similarity - a.similarity || b.id - a.id)
    .map(({ id }) => id);
}

/** Null where a cap or a pause forbids it. Recall then goes by words alone. */
export function openEmbedding(tx: Tx, { endpoint }: Embedder, texts: string[]): Promise<OpenCall | null> {
  const inputTokens = estimateTokens(texts.map((text) => prefixOf(text, MAX_INPUT)).join());
  const call = { purpose: "embedding", conversation: null, priority: "unprompted", endpoint, inputTokens } as const;
  return openIfAllowed(tx, call);
}

/** Makes and records a call that has been opened. Empty if it failed. */
export async function embed(
  transactions: Pick<Transactions, "runWithRetry">,
  embedder: Embedder,
  call: OpenCall,
  texts: string[],
  signal: AbortSignal,
): Promise<Embedding[]> {
  const result = await embedder.embed(
    texts.map((text) => prefixOf(text, MAX_INPUT)),
    signal,
  );
  const failure = "failure" in result ? result.failure : null;
  await transactions.runWithRetry(async (tx) => {
    await closeCall(tx, call, result, failure);
    if (failure) tx.log("warn", {}, `Embedding failed, so recall goes by words alone. ${failure.problem}`);
  }, signal);
  return "vectors" in result
    ? result.vectors.map((numbers) => ({ model: embedder.endpoint.name, vector: toVector(numbers) }))
    : [];
}

/** For a search that the operator waits for, which may be the first thing that an upgraded home does. */
export async function embedQuery(
  transactions: Pick<Transactions, "run">,
  embedder: Embedder | undefined,
  text: string,
): Promise<Embedding | null> {
  while (embedder && (await transactions.run(signOlderVectors)));
  const call = embedder && text.trim() && (await transactions.run((tx) => openEmbedding(tx, embedder, [text])));
  const impatient: Pick<Transactions, "runWithRetry"> = { runWithRetry: (change) => transactions.run(change) };
  return call ? ((await embed(impatient, embedder, call, [text], new AbortController().signal))[0] ?? null) : null;
}

export function requestEmbedding(tx: Tx): Promise<void> {
  return requestWork(tx, { kind: "embed", key: "all", lane: NO_CONNECTOR }, tx.now);
}

/** The embed job: gives a vector to active records that lack one. After a failure it waits for a new record or a start. */
export function embedJob(transactions: Transactions, current: () => Embedder | undefined): Job {
  return async (key, signal) => {
    const embedder = current();
    const batch = await transactions.run(async (tx) => {
      if (!(await claimLease(tx, "embed", key))) return null;
      if (await signOlderVectors(tx)) {
        await finishWork(tx, "embed", key, { at: tx.now + BREATH_MS });
        return null;
      }
      const records = embedder ? await lacking(tx, embedder.endpoint.name) : [];
      const texts = records.map(({ text }) => text);
      const call = embedder && texts.length > 0 && (await openEmbedding(tx, embedder, texts));
      if (call) return { records, texts, call };
      await finishWork(tx, "embed", key, { at: records.length > 0 ? tx.now + HOUR : null });
      return null;
    });
    if (!batch || !embedder) return;
    const embeddings = await embed(transactions, embedder, batch.call, batch.texts, signal);
    await transactions.runWithRetry(async (tx) => {
      for (const [at, embedding] of embeddings.entries())
        await storeEmbedding(tx, batch.records[at]?.id ?? 0, embedding);
      await finishWork(tx, "embed", key, { at: embeddings.length > 0 ? tx.now : null });
    }, signal);
  };
}

/** In the record's own row, so that it goes when the record does. */
export async function storeEmbedding({ db }: Tx, id: number, { model, vector }: Embedding): Promise<void> {
  await db
    .updateTable("records")
    .set({ embeddedBy: model, embedding: storeVector(vector), signature: signatureOf(vector) })
    .where("id", "=", id)
    .execute();
}

/** Gives signatures to some of the vectors that an older format stored. That takes no call. False if none was left. */
async function signOlderVectors(tx: Tx): Promise<boolean> {
  const rows = await tx.db
    .selectFrom("records")
    .select(["id", "embedding"])
    .where("signature", "is", null)
    .where("embeddedBy", "is not", null)
    .limit(SIGNED_AT_ONCE)
    .execute();
  for (const { id, embedding } of rows) {
    const signature = signatureOf(readVector(embedding ?? ""));
    await tx.db.updateTable("records").set({ signature }).where("id", "=", id).execute();
  }
  return rows.length > 0;
}

async function lacking({ db }: Tx, model: string): Promise<{ id: number; text: string }[]> {
  const active = db
    .selectFrom("records")
    .select(["id", "text"])
    .where("state", "=", "active")
    .where((eb) => eb("document", "!=", "episode").or("validFrom", "is not", null))
    .limit(BATCH);
  // Three ranges of an index, where "is not this model" would read every record each time one is added.
  const found = [
    ...(await active.where("embeddedBy", "is", null).execute()),
    ...(await active.where("embeddedBy", "<", model).execute()),
    ...(await active.where("embeddedBy", ">", model).execute()),
  ];
  return found.slice(0, BATCH);
}
