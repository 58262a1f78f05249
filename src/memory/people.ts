import { prefixOf } from "../base/quoting.js";
import type { SpeakerId } from "../base/segment.js";
import { says } from "../chat/addressing.js";
import { namesOccurringIn } from "../chat/names.js";
import { idOfKey } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { scopeOf, termFor } from "./indexing.js";
import { concernsOf, type MemoryRecord } from "./records.js";
import type { VisibleMemory } from "./visible.js";

// Who a text is about, and what is remembered of them.

const MAX_TEXT = 8000;

/** The members whom a text names, by a nickname that they have had here or by an alias, in order of appearance. */
export async function peopleNamedIn(
  tx: Tx,
  visible: VisibleMemory,
  conversation: string,
  said: string,
): Promise<{ speaker: SpeakerId; name: string }[]> {
  const text = prefixOf(said, MAX_TEXT).toLowerCase();
  const aliases = (await visible.aliasesIn(text)).flatMap((record) =>
    concernsOf(record).map((speaker) => ({ speaker, name: record.text })),
  );
  // A name of one character would be in half of all messages.
  return [...(await namesOccurringIn(tx, conversation, text)), ...aliases]
    .filter(({ name }) => [...name].length > 1 && says(text, name.toLowerCase()))
    .sort((a, b) => text.indexOf(a.name.toLowerCase()) - text.indexOf(b.name.toLowerCase()));
}

export function isOfAPerson(record: MemoryRecord): boolean {
  return ["memory", "impression", "alias"].includes(record.document) && concernsOf(record).length > 0;
}

/** The newest of one person's records that are looked through. Older ones are found by search. */
const LOOKED_AT = 60;

/** The visible records that concern someone, the most important first, without those that are `shown` already. */
export async function recordsAbout(
  tx: Tx,
  visible: VisibleMemory,
  speaker: SpeakerId,
  shown: ReadonlySet<number>,
): Promise<MemoryRecord[]> {
  const tokens = visible.facets.map((facet) => scopeOf(facet) + termFor(speaker));
  const ids = (await tx.index.find(tx.db, tokens, false, LOOKED_AT)).map(idOfKey).filter((id) => !shown.has(id));
  // Those of an older home are in the index under nobody until they have been labelled.
  const unlabelled = (await visible.newest("memory", 6, speaker)).filter(
    ({ id }) => !ids.includes(id) && !shown.has(id),
  );
  return [...(await visible.some(ids)), ...unlabelled]
    .filter((record) => isOfAPerson(record) && concernsOf(record).includes(speaker))
    .sort((a, b) => b.importance - a.importance || b.id - a.id);
}
