import { HOUR } from "../base/clock.js";
import { estimateTokens, prefixOf } from "../base/quoting.js";
import { closeCall, type OpenCall, openIfAllowed } from "../model/calls.js";
import type { Embedder } from "../ports/model.js";
import type { Job } from "../store/scheduler.js";
import type { Transactions, Tx } from "../store/transaction.js";
import { claimLease, finishWork, NO_CONNECTOR, requestWork } from "../store/work.js";
import type { VisibleMemory } from "./visible.js";

/** A text's embedding, at unit length, and the model whose space it is in. */
export interface Meaning {
  model: string;
  vector: Float32Array;
}

/** The newest records that are compared under each facet. Older ones are still found by their words. */
const COMPARED = 500;
const MIN_SIMILARITY = 0.3;
/** The smallest batch that any common provider allows. */
const BATCH = 10;
const MAX_INPUT = 500;

function toVector(numbers: readonly number[]): Float32Array {
  const length = Math.sqrt(numbers.reduce((sum, it) => sum + it * it, 0)) || 1;
  return Float32Array.from(numbers, (it) => it / length);
}

/** The ids of the visible records that are nearest in meaning. */
export async function nearest(visible: VisibleMemory, { model, vector }: Meaning, limit: number): Promise<number[]> {
  const similar: [id: number, similarity: number][] = [];
  for (const [id, embedding] of await visible.embeddings(model, COMPARED)) {
    const other = new Float32Array(Uint8Array.from(Buffer.from(embedding, "base64")).buffer);
    const similarity =
      other.length === vector.length ? other.reduce((sum, it, at) => sum + it * (vector[at] as number), 0) : 0;
    if (similarity >= MIN_SIMILARITY) similar.push([id, similarity]);
  }
  return similar
    .sort(([, a], [, b]) => b - a)
    .slice(0, limit)
    .map(([id]) => id);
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
): Promise<Meaning[]> {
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

export async function meaningOf(
  transactions: Pick<Transactions, "run">,
  embedder: Embedder | undefined,
  text: string,
): Promise<Meaning | null> {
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
      const records = embedder ? await lacking(tx, embedder.endpoint.name) : [];
      const texts = records.map(({ text }) => text);
      const call = embedder && texts.length > 0 && (await openEmbedding(tx, embedder, texts));
      if (call) return { records, texts, call };
      await finishWork(tx, "embed", key, { at: records.length > 0 ? tx.now + HOUR : null });
      return null;
    });
    if (!batch || !embedder) return;
    const meanings = await embed(transactions, embedder, batch.call, batch.texts, signal);
    await transactions.runWithRetry(async (tx) => {
      for (const [at, { model, vector }] of meanings.entries()) {
        const embedding = Buffer.from(vector.buffer).toString("base64");
        await tx.db
          .updateTable("records")
          .set({ embeddedBy: model, embedding })
          .where("id", "=", batch.records[at]?.id ?? 0)
          .execute();
      }
      await finishWork(tx, "embed", key, { at: meanings.length > 0 ? tx.now : null });
    }, signal);
  };
}

function lacking({ db }: Tx, model: string): Promise<{ id: number; text: string }[]> {
  return db
    .selectFrom("records")
    .select(["id", "text"])
    .where("state", "=", "active")
    .where("document", "!=", "episode")
    .where((eb) => eb.or([eb("embeddedBy", "is", null), eb("embeddedBy", "!=", model)]))
    .limit(BATCH)
    .execute();
}
