import { prefixOf } from "../base/quoting.js";
import type { SpeakerId } from "../base/segment.js";
import { says } from "../chat/addressing.js";
import { namesOccurringIn } from "../chat/names.js";
import { idOfKey } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { scopeOf, termFor } from "./indexing.js";
import { concernsOf, type Document, type MemoryRecord } from "./records.js";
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

const OF_A_PERSON: Document[] = ["memory", "impression", "alias"];

export function isOfAPerson(record: MemoryRecord): boolean {
  return OF_A_PERSON.includes(record.document) && concernsOf(record).length > 0;
}

/** The newest of one person's records that are looked through. Older ones are found by search. */
const LOOKED_AT = { lasting: 60, trivia: 4, unlabelled: 6 };

/** The visible records that concern someone and are not `shown` already: what lasts, by importance, or else trivia. */
export async function recordsAbout(
  tx: Tx,
  visible: VisibleMemory,
  speaker: SpeakerId,
  kind: "lasting" | "trivia",
  shown: ReadonlySet<number>,
): Promise<MemoryRecord[]> {
  const tokens = visible.facets.map((facet) => scopeOf(facet) + termFor(speaker, kind === "lasting"));
  const ids = new Set((await tx.index.find(tx.db, tokens, false, LOOKED_AT[kind])).map(idOfKey));
  // Those of an older home are in the index under nobody until they have been labelled.
  for (const document of kind === "lasting" ? OF_A_PERSON : [])
    for (const { id, keywords } of await visible.newest(document, LOOKED_AT.unlabelled, speaker))
      if (keywords === null) ids.add(id);
  return (await visible.some([...ids].filter((id) => !shown.has(id))))
    .filter((record) => isOfAPerson(record) && concernsOf(record).includes(speaker))
    .sort((a, b) => b.importance - a.importance || b.id - a.id);
}
