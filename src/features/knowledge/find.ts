import { sql } from "kysely";
import type { Excerpt, ReferenceQuery } from "../../hooks/reference.js";
import { termsOf } from "../../memory/terms.js";
import { statement } from "../../store/statement.js";
import type { Session } from "../../store/store.js";
import type { Tx } from "../../store/transaction.js";
import { ALL, FIRST_KEY, scopeOfShelf, shelfOf, titleOf } from "./documents.js";
import { type Topic, topicOf } from "./topic.js";

/** The newest lines and terms of the talk that are looked up, and the matches that are read for one term. */
const [MAX_LINES, MAX_TERMS, POSTINGS] = [8, 48, 1000];
const CANDIDATES = 40;
/** So that a term does not look common merely because there are few passages. */
const MIN_PASSAGES = 30;
/** A term that one passage alone holds counts 1. It counts more in a heading, and less if it is one character. */
const WEIGHTS = { heading: 2, character: 0.4 };
/** What the terms of a line must add up to. A longer line meets more of them by chance. */
const needOf = ({ words }: Topic): number => 0.4 + 0.25 * Math.min(words, 4) + 0.12 * Math.max(words - 4, 0);
/** A turn is not shown a passage that matches less than this share as well as the best one. */
const MIN_SHARE = 0.6;

const counted = statement((db, { shelf }: { shelf: string }) =>
  db
    .selectFrom("documents")
    .select(sql<number>`cast(coalesce(sum(passages), 0) as bigint)`.as("count"))
    .where("shelf", "in", [ALL, shelf])
    .where("state", "=", "ready"),
);

export async function countPassages(session: Session, conversation: string): Promise<number> {
  return (await counted(session, { shelf: shelfOf(conversation) }))[0]?.count ?? 0;
}

/** Every passage passes through here on its way to a prompt or a search. No setting widens it. */
async function readVisible({ db }: Session, conversation: string, ids: readonly number[]): Promise<Found[]> {
  if (ids.length === 0) return [];
  const rows = await db
    .selectFrom("passages")
    .innerJoin("documents", "documents.id", "passages.document")
    .select(["passages.id", "digest", "path as file", "heading", "text", "readAt as at"])
    .where("passages.id", "in", ids)
    .where("shelf", "in", [ALL, shelfOf(conversation)])
    .where("state", "=", "ready")
    .execute();
  return rows.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
}

type Found = Excerpt & { id: number; digest: string };

/** By term, its weight and the passages that hold it. */
type Postings = Map<string, { weight: number; ids: Set<number> }>;

async function postingsOf(tx: Tx, conversation: string, topics: Topic[]): Promise<Postings> {
  const scopes = [ALL, shelfOf(conversation)].map(scopeOfShelf);
  const total = MIN_PASSAGES + (await countPassages(tx, conversation));
  const postings: Postings = new Map();
  for (const { term, isPrefix } of topics.flatMap(({ terms }) => terms).slice(-MAX_TERMS)) {
    if (postings.has(term)) continue;
    const tokens = scopes.map((scope) => scope + term);
    const keys = await tx.index.find(tx.db, tokens, isPrefix, POSTINGS);
    const rarity = Math.log(1 + total / Math.max(keys.length, 1)) / Math.log(1 + total);
    const ids = new Set(keys.map((key) => key - FIRST_KEY));
    postings.set(term, { ids, weight: rarity * (isPrefix ? WEIGHTS.character : 1) });
  }
  return postings;
}

/** How well a passage matches the line that it matches best. From 1 on, that is well. */
function matchOf({ id, file, heading }: Found, topics: Topic[], postings: Postings): number {
  const titled = termsOf(titleOf(file, heading));
  const weightOf = ({ term, isPrefix }: Topic["terms"][number]): number => {
    const { weight = 0, ids } = postings.get(term) ?? {};
    if (titled.some((it) => (isPrefix ? it.startsWith(term) : it === term))) return WEIGHTS.heading * weight;
    return ids?.has(id) ? weight : 0;
  };
  return Math.max(...topics.map((topic) => topic.terms.reduce((sum, it) => sum + weightOf(it), 0) / needOf(topic)));
}

async function byWords(tx: Tx, conversation: string, { text, isSearch }: ReferenceQuery): Promise<Found[]> {
  const lines = text.split(/[\n。！？!?]/).map(topicOf);
  const topics = lines.filter(({ terms }) => terms.length > 0).slice(-MAX_LINES);
  if (topics.length === 0) return [];
  const postings = await postingsOf(tx, conversation, topics);
  const sums = new Map<number, number>();
  for (const { weight, ids } of postings.values()) for (const id of ids) sums.set(id, (sums.get(id) ?? 0) + weight);
  const likely = [...sums].sort(([a, first], [b, second]) => second - first || a - b).slice(0, CANDIDATES);
  const candidates = await readVisible(
    tx,
    conversation,
    likely.map(([id]) => id),
  );
  const ranked = candidates.map((found) => ({ found, match: matchOf(found, topics, postings) }));
  ranked.sort((a, b) => b.match - a.match);
  const least = isSearch ? 0.4 : Math.max(1, MIN_SHARE * (ranked[0]?.match ?? 0));
  return ranked.filter(({ match }) => match >= least).map(({ found }) => found);
}

/** Fuses the two rankings by their ranks. The same words in two files count once. */
export async function find(tx: Tx, conversation: string, query: ReferenceQuery): Promise<Excerpt[]> {
  const near = await readVisible(tx, conversation, query.nearest?.slice(0, query.limit) ?? []);
  const fused = new Map<string, { excerpt: Excerpt; score: number }>();
  for (const ranking of [await byWords(tx, conversation, query), near])
    for (const [rank, { id: _, digest, ...excerpt }] of ranking.entries())
      fused.set(digest, { excerpt, score: (fused.get(digest)?.score ?? 0) + 1 / (10 + rank) });
  const best = [...fused.values()].sort((a, b) => b.score - a.score);
  return best.slice(0, query.limit).map(({ excerpt }) => excerpt);
}
