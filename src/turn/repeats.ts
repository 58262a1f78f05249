import { HOUR } from "../base/clock.js";
import { statement } from "../store/statement.js";
import type { Tx } from "../store/transaction.js";

/** In bytes of letters, so about 5 and 8 Chinese characters. A shorter sentence may repeat in a reply, and in the hour. */
const LONG = { inReply: 15, inHour: 24 };
const TIMES_AN_HOUR = 2;

const SENTENCE = /.*?(?:[。！？]+[”」』）]?\s*|[.!?](?:\s+|$)|\n|$)/gs;

/** The signs of a number or a sum count too, since they change what is said. */
const LETTER = /[\p{L}\p{N}+\-*/=<>%×÷≠≤≥]|(?<=\d)[.,:^](?=\d)/gu;

const lettersOf = (text: string): string => text.toLowerCase().match(LETTER)?.join("") ?? "";

/** 哈哈哈哈哈哈 is no longer than 哈哈. */
const sizeOf = (letters: string): number => Buffer.byteLength(letters.replace(/(.)\1{2,}/gu, "$1$1"));

/** A reply's texts without the sentences that it has already, or that went out twice in `recent`. */
export function withoutRepeats(texts: readonly string[], recent: string): { texts: string[]; wasStale: boolean } {
  const before = lettersOf(recent);
  const said = new Set<string>();
  let wasStale = false;
  const isFresh = (sentence: string): boolean => {
    const letters = lettersOf(sentence);
    const size = sizeOf(letters);
    if (size >= LONG.inReply && said.has(letters)) return false;
    said.add(letters);
    const isStale = size >= LONG.inHour && before.split(letters, TIMES_AN_HOUR + 1).length > TIMES_AN_HOUR;
    wasStale ||= isStale;
    return !isStale;
  };
  return { texts: texts.map((text) => (text.match(SENTENCE) ?? []).filter(isFresh).join("").trim()), wasStale };
}

const saidSince = statement((db, { conversation, since }: { conversation: string; since: number }) =>
  db
    .selectFrom("bubbles")
    .select("text")
    .where("conversation", "=", conversation)
    .where("createdAt", ">", since)
    .where("state", "not in", ["cancelled", "failed"])
    .orderBy("id"),
);

/** What went out in the last hour, or is about to, as one text, since a sentence may have been split over bubbles. */
export async function recentWords(tx: Tx, conversation: string, texts: readonly string[]): Promise<string> {
  if (texts.every((text) => Buffer.byteLength(text) < LONG.inHour)) return "";
  return (await saidSince(tx, { conversation, since: tx.now - HOUR })).map(({ text }) => text).join("\n");
}
