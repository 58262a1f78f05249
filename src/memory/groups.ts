import { sql } from "kysely";
import { HOUR } from "../base/clock.js";
import { stampOf } from "../base/local-time.js";
import { quoteShort } from "../base/quoting.js";
import { t } from "../base/text.js";
import { type Audience, groupsAudience } from "../chat/audience.js";
import { getConversation } from "../chat/conversations.js";
import type { Message } from "../chat/messages.js";
import type { Stay } from "../chat/stays.js";
import type { Item } from "../hooks/view.js";
import { NAME_LENGTH } from "../prompt/transcript.js";
import { statement } from "../store/statement.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { type Embedding, type Meaning, meaningIn } from "./embeddings.js";
import { type Hit, type Query, search } from "./search.js";
import { VisibleMemory } from "./visible.js";

// What a private chat recalls of its person's groups. They are searched apart, so that a busy group, or the part of it
// that may not be shown, cannot crowd out what was said in private.

/** Null unless `memory.groupsInPrivate` gives this audience any. */
export async function openGroups(tx: Tx, audience: Audience): Promise<VisibleMemory | null> {
  const groups = await groupsAudience(tx, audience);
  return groups && VisibleMemory.open(tx, groups);
}

export async function meaningWithGroups(
  store: Session,
  { audience, groups }: { audience: Audience; groups: Audience | null },
  embedding: Embedding,
  limit?: number,
): Promise<Meaning> {
  const meaning = await meaningIn(store, audience, embedding, limit);
  return groups ? { ...meaning, inGroups: await meaningIn(store, groups, embedding, limit) } : meaning;
}

function searchGroups(tx: Tx, groups: VisibleMemory, query: Query): Promise<Hit[]> {
  return search(tx, groups, { ...query, meaning: query.meaning?.inGroups });
}

/** A hit from the person's groups has that group's id and quoted name. */
export type Recalled = Hit & { group?: string };

async function withGroups(tx: Tx, hits: Hit[]): Promise<Recalled[]> {
  const named: Recalled[] = [];
  for (const hit of hits) {
    const { id, title } = await getConversation(tx, ("record" in hit ? hit.record : hit.message).conversation);
    named.push({ ...hit, group: title ? `${id} ${quoteShort(title, NAME_LENGTH)}` : id });
  }
  return named;
}

const keyOf = (hit: Hit): string => ("record" in hit ? `r${hit.record.id}` : `m${hit.message.id}`);

/** All that a chat can recall for a query: its own best hits, in turns with those of its person's groups. */
export async function searchWithGroups(tx: Tx, visible: VisibleMemory, query: Query): Promise<Recalled[]> {
  const own = await search(tx, visible, query);
  const groups = await openGroups(tx, visible.audience);
  if (!groups) return own;
  const ranked = [own, await withGroups(tx, await searchGroups(tx, groups, query))]
    .flatMap((hits) => [...hits.entries()])
    .sort(([a], [b]) => a - b);
  return [...new Map(ranked.map(([, hit]) => [keyOf(hit), hit])).values()].slice(0, query.limit);
}

const PASSIVE_HITS = 4;

/** A turn's lines from its person's groups: what the talk calls up there, and what they and the persona have just said. */
export async function recallGroups(
  tx: Tx,
  audience: Audience,
  queries: readonly Query[],
  word: (hit: Hit) => Item,
): Promise<Item[]> {
  const groups = await openGroups(tx, audience);
  if (!groups) return [];
  const hits = await latestExchanges(tx, groups);
  for (const query of queries) hits.push(...(await searchGroups(tx, groups, { ...query, limit: PASSIVE_HITS })));
  const { language, timezone } = tx.settings.persona;
  const heard = hits.filter((hit) => !("record" in hit) || hit.record.tended !== "silenced");
  return (await withGroups(tx, heard)).map((hit) => {
    const item = word(hit);
    const where = "message" in hit ? `${hit.group}, ${stampOf(hit.message.at, timezone).slice(-5)}` : hit.group;
    return { ...item, line: `${item.line} ${t(`[在群 ${where}]`, `[in the group ${where}]`)[language]}` };
  });
}

/** How far back its exchanges with this person are shown unasked, and how many. "What did you just say?" has no word to search by. */
const EXCHANGES = { withinMs: 6 * HOUR, count: 2, bubbles: 3 };
/** The same for its last line to anyone. */
const LAST_LINE_MS = HOUR;

type Span = Pick<Stay, "conversation" | "firstAt" | "lastAt">;

const newestIn = (db: Tx["db"], { conversation, firstAt, lastAt }: Span) =>
  db
    .selectFrom("messages")
    .select(["id", "at", "turn"])
    .where("conversation", "=", conversation)
    .where((eb) => eb.between("at", firstAt, lastAt))
    .orderBy("at", "desc")
    .orderBy("id", "desc");

const lastAnswered = statement((db, { speaker, ...span }: Stay) =>
  newestIn(db, span).where("speaker", "=", speaker).where("state", "=", "settled").limit(sql.lit(EXCHANGES.count)),
);
const lastOwn = statement((db, span: Span) =>
  newestIn(db, span).where("own", "=", 1).where("event", "=", 0).where("state", "=", "context").limit(sql.lit(1)),
);
const saidBy = statement((db, { turn }: { turn: number }) =>
  db
    .selectFrom("bubbles")
    .innerJoin("messages", (join) =>
      join.onRef("messages.conversation", "=", "bubbles.conversation").onRef("messages.bubble", "=", "bubbles.id"),
    )
    .select("messages.id")
    .where("bubbles.turn", "=", turn)
    .where("messages.own", "=", sql.lit(1))
    .orderBy("bubbles.id")
    .limit(sql.lit(EXCHANGES.bubbles)),
);

/** Oldest first. */
async function latestExchanges(tx: Tx, groups: VisibleMemory): Promise<Hit[]> {
  type Row = Pick<Message, "id" | "at" | "turn">;
  const [theirs, own]: [Row[], Row[]] = [[], []];
  for (const { speaker, conversation, firstAt, lastAt } of groups.audience.stays ?? []) {
    const within = (ms: number): Span => ({ conversation, firstAt: Math.max(firstAt, tx.now - ms), lastAt });
    if (lastAt < tx.now - EXCHANGES.withinMs) continue;
    theirs.push(...(await lastAnswered(tx, { speaker, ...within(EXCHANGES.withinMs) })));
    own.push(...(await lastOwn(tx, within(LAST_LINE_MS))));
  }
  const inOrder = (a: Omit<Row, "turn">, b: Omit<Row, "turn">): number => a.at - b.at || a.id - b.id;
  const ids = own
    .sort(inOrder)
    .slice(-1)
    .map(({ id }) => id);
  for (const { id, turn } of theirs.sort(inOrder).slice(-EXCHANGES.count))
    ids.push(id, ...(turn === null ? [] : await saidBy(tx, { turn })).map((it) => it.id));
  const messages: Message[] = [];
  for (const id of new Set(ids)) {
    const message = await groups.message(id);
    if (message && !message.event) messages.push(message);
  }
  return messages.sort(inOrder).map((message) => ({ message, score: 0, correction: null }));
}
