import { HOUR } from "../../base/clock.js";
import type { Ports } from "../../hooks/feature.js";
import { type Embedding, embed, openEmbedding } from "../../memory/embeddings.js";
import { likenessTo, readVector, signatureOf, similarityOf, storeVector } from "../../memory/vectors.js";
import type { Job } from "../../store/scheduler.js";
import type { Session } from "../../store/store.js";
import type { Tx } from "../../store/transaction.js";
import { claimLease, finishWork, NO_CONNECTOR, requestWork } from "../../store/work.js";
import { ALL, shelfOf } from "./documents.js";

declare module "../../store/store.js" {
  interface WorkKinds {
    passages: true;
  }
}

/** The smallest batch that any common provider allows. */
const BATCH = 10;
/** How many of the best signatures have their vectors compared. */
const SHORTLIST = 100;
const MIN_SIMILARITY = 0.5;
/** Some models find any two texts alike. So a match must also close this much of the gap from a middling passage to 1. */
const MIN_LEAD = 0.3;
/** Among fewer, the middling one may be a match itself. */
const MIN_FOR_LEAD = 10;

/** The ids of the passages that are close in meaning, nearest first. */
export async function nearest({ db }: Session, conversation: string, { model, vector }: Embedding): Promise<number[]> {
  const rows = await db
    .selectFrom("documents")
    .innerJoin("passages", "passages.document", "documents.id")
    .innerJoin("passageVectors", "passageVectors.digest", "passages.digest")
    .select(["passages.id", "passages.digest", "signature", "model"])
    .where("shelf", "in", [ALL, shelfOf(conversation)])
    .where("state", "=", "ready")
    .execute();
  const likeness = likenessTo(vector);
  const guesses = rows.filter((row) => row.model === model).map((row) => ({ ...row, score: likeness(row.signature) }));
  guesses.sort((a, b) => b.score - a.score);
  const [best, middling] = [guesses.slice(0, SHORTLIST), guesses[guesses.length >> 1]];
  if (!middling) return [];
  const digests = [middling, ...best].map(({ digest }) => digest);
  const stored = await db.selectFrom("passageVectors").selectAll().where("digest", "in", digests).execute();
  const similarities = new Map(stored.map((row) => [row.digest, similarityOf(vector, readVector(row.vector))]));
  const similarity = ({ digest }: { digest: string }): number => similarities.get(digest) ?? 0;
  const usual = guesses.length < MIN_FOR_LEAD ? 0 : similarity(middling);
  return best
    .filter((it) => similarity(it) >= Math.max(MIN_SIMILARITY, usual + MIN_LEAD * (1 - usual)))
    .sort((a, b) => similarity(b) - similarity(a))
    .map(({ id }) => id);
}

export function requestVectors(tx: Tx): Promise<void> {
  return requestWork(tx, { kind: "passages", key: "all", lane: NO_CONNECTOR }, tx.now);
}

async function lacking({ db }: Tx, model: string): Promise<{ digest: string; text: string }[]> {
  const found = new Map<string, string>();
  // Two ranges of an index, where "is not this model" would read every row for each batch.
  for (const side of ["<", ">"] as const) {
    const rows = await db
      .selectFrom("passageVectors")
      .innerJoin("passages", "passages.digest", "passageVectors.digest")
      .innerJoin("documents", "documents.id", "passages.document")
      .select(["passages.digest", "heading", "text"])
      .where("model", side, model)
      .where("state", "!=", "gone")
      .limit(BATCH)
      .execute();
    for (const { digest, heading, text } of rows) found.set(digest, `${heading}\n${text}`.trim());
  }
  return [...found].slice(0, BATCH).map(([digest, text]) => ({ digest, text }));
}

/** Gives a vector to each passage that lacks one. After a failure it waits for a change to the folder, or a start. */
export function vectorsJob({ transactions, model }: Ports): Job {
  return async (key, signal) => {
    const embedder = model.embedder?.();
    const batch = await transactions.run(async (tx) => {
      if (!(await claimLease(tx, "passages", key))) return null;
      const passages = embedder ? await lacking(tx, embedder.endpoint.name) : [];
      const texts = passages.map(({ text }) => text);
      const call = embedder && texts.length > 0 && (await openEmbedding(tx, embedder, texts));
      if (call) return { passages, texts, call };
      await finishWork(tx, "passages", key, { at: texts.length > 0 ? tx.now + HOUR : null });
      return null;
    });
    if (!batch || !embedder) return;
    const embeddings = await embed(transactions, embedder, batch.call, batch.texts, signal);
    await transactions.runWithRetry(async (tx) => {
      for (const [at, { model, vector }] of embeddings.entries())
        await tx.db
          .updateTable("passageVectors")
          .set({ model, signature: signatureOf(vector), vector: storeVector(vector) })
          .where("digest", "=", batch.passages[at]?.digest ?? "")
          .execute();
      await finishWork(tx, "passages", key, { at: embeddings.length > 0 ? tx.now : null });
    }, signal);
  };
}
