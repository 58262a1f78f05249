import { sql } from "kysely";
import { wordsOf } from "../base/segment.js";
import { getConversation } from "../chat/conversations.js";
import { type Message, segmentsOf } from "../chat/messages.js";
import { statement } from "../store/statement.js";
import { idOfKey, isRecordKey, messageKey } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { scopeOf } from "./indexing.js";
import { type QueryTerm, termsOf } from "./terms.js";
import { dayOf } from "./wording.js";

/** The newest matches that are read for one term, which bounds a search however long a conversation is. */
const POSTINGS = 400;
/** So that a term does not look common merely because little has been said. */
const MIN_DOCUMENTS = 50;

export interface Scopes {
  records: string[];
  /** The conversations whose messages are searched. */
  conversations: string[];
}

/** By index key, how much of the query each document holds. A term counts by its rarity in this audience, as in BM25. */
export async function matchScores(
  tx: Tx,
  terms: QueryTerm[],
  { records, conversations }: Scopes,
): Promise<Map<number, number>> {
  let documents = MIN_DOCUMENTS;
  for (const id of conversations) documents += (await getConversation(tx, id)).indexed;
  const groups = [records, conversations.map((key) => scopeOf({ by: "messages", key }))].filter(
    ({ length }) => length > 0,
  );
  const scores = new Map<number, number>();
  for (const { term, isPrefix, weight } of terms) {
    for (const scopes of groups) {
      const keys = await tx.index.find(
        tx.db,
        scopes.map((scope) => scope + term),
        isPrefix,
        POSTINGS,
      );
      const rarity = Math.log(1 + Math.max(documents - keys.length, 1) / (keys.length + 0.5));
      for (const key of keys) scores.set(key, (scores.get(key) ?? 0) + weight * rarity);
    }
  }
  return scores;
}

export function best(
  scores: ReadonlyMap<number, number>,
  count: number,
  keep: (key: number) => boolean,
): [key: number, score: number][] {
  return [...scores]
    .filter(([key]) => keep(key))
    .sort(([a, first], [b, second]) => second - first || b - a)
    .slice(0, count);
}

const around = (side: "<" | ">") =>
  statement((db, { conversation, at, id }: Pick<Message, "conversation" | "at" | "id">) =>
    db
      .selectFrom("messages")
      .select("id")
      .where("conversation", "=", conversation)
      .where(({ eb, refTuple, tuple }) => eb(refTuple("at", "id"), side, tuple(at, id)))
      .orderBy("at", side === "<" ? "desc" : "asc")
      .orderBy("id", side === "<" ? "desc" : "asc")
      .limit(sql.lit(2)),
  );
const [before, after] = [around("<"), around(">")];

/** What a message passes on to the two before it and the two after. An answer seldom repeats its question's words. */
const SHARES = { before: [0.3, 0.15], after: [0.5, 0.25] };

/** Scores the best-matching messages and their neighbours. `read` gives only those that may be shown. */
export async function rankMessages(
  tx: Tx,
  matches: ReadonlyMap<number, number>,
  emphasis: (message: Message) => number,
  count: number,
  read: (id: number) => Promise<Message | undefined>,
): Promise<{ message: Message; score: number }[]> {
  const scores = new Map<number, number>();
  const add = (key: number, score: number): void =>
    void scores.set(key, (scores.get(key) ?? matches.get(key) ?? 0) + score);
  for (const [key, score] of best(matches, 5 * count, (it) => !isRecordKey(it))) {
    const message = await read(idOfKey(key));
    if (!message) continue;
    const place = { conversation: message.conversation, at: message.at, id: message.id };
    add(key, 0);
    for (const [n, { id }] of (await before(tx, place)).entries()) add(messageKey(id), score * (SHARES.before[n] ?? 0));
    for (const [n, { id }] of (await after(tx, place)).entries()) add(messageKey(id), score * (SHARES.after[n] ?? 0));
  }

  const ranked: { message: Message; score: number }[] = [];
  for (const [key, score] of best(scores, 6 * count, () => true)) {
    const message = await read(idOfKey(key));
    if (message) ranked.push({ message, score: score * emphasis(message) });
  }
  return ranked.sort((a, b) => b.score - a.score).slice(0, count);
}

const SPEAKER_BOOST = 2;
const MONTH_BOOST = 1.6;
const MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December".split("|");
const CHINESE_MONTHS = "一|二|三|四|五|六|七|八|九|十|十一|十二".split("|");

function monthIn(text: string): number {
  const [, english = "", digits, chinese = ""] =
    /\b([A-Z][a-z]{2,8})(?<=uary|March|April|May|June|July|August|ber)\b|(\d\d?)\s?月|(十[一二]?|[一二三四五六七八九])月/.exec(
      text,
    ) ?? [];
  return Number(digits) || MONTHS.indexOf(english) + 1 || CHINESE_MONTHS.indexOf(chinese) + 1;
}

/** Whoever names a person or a month mostly wants what that person said, or what was said then. */
export function emphasisOf(text: string, terms: QueryTerm[], timezone: string): (message: Message) => number {
  const month = monthIn(text);
  return ({ name, at }) => {
    const isNamed = termsOf(name).some((part) => terms.some(({ term, isPrefix }) => !isPrefix && term === part));
    const isThen = month > 0 && Number(dayOf(at, timezone).slice(5, 7)) === month;
    return (isNamed ? SPEAKER_BOOST : 1) * (isThen ? MONTH_BOOST : 1);
  };
}

export function textOfMessage(message: Message): string {
  return wordsOf(segmentsOf(message));
}
