import { sql } from "kysely";
import { FOREVER, MINUTE, SECOND } from "../../base/clock.js";
import { findConnector, isOnline } from "../../chat/connectors.js";
import { type Conversation, chatOf, getConversation, requestJob } from "../../chat/conversations.js";
import { privateChatsOf, speakersOf } from "../../chat/people.js";
import type { Trigger } from "../../chat/schedule.js";
import { type Member, noteBreak, noteSeen, type Stay, staysOf } from "../../chat/stays.js";
import type { Feature } from "../../hooks/feature.js";
import type { TableRules } from "../../hooks/tables.js";
import { indexMessages } from "../../memory/indexing.js";
import type { Connector, Membership } from "../../ports/connector.js";
import type { Job } from "../../store/scheduler.js";
import { statement } from "../../store/statement.js";
import type { Transactions, Tx } from "../../store/transaction.js";
import { claimLease, finishWork, renewLease, requestWork } from "../../store/work.js";

declare module "../../store/store.js" {
  interface Tables {
    memberLookups: Lookup;
  }
  interface WorkKinds {
    members: true;
  }
}

/** The latest time that the platform was asked about a member. */
interface Lookup extends Member {
  connector: string;
  askedAt: number;
  state: "asked" | "found" | "failed";
}

/** The longest that a turn waits. An answer that comes later serves the next. */
const PATIENCE_MS = 1.5 * SECOND;
/** Before the same member is looked up again. */
const REST_MS = { asked: 10 * MINUTE, found: 20 * SECOND, failed: 10 * MINUTE };
const AT_ONCE = 4;
const INDEX_BATCH = 100;

const lookupsOf = statement((db, { speaker }: Pick<Member, "speaker">) =>
  db.selectFrom("memberLookups").selectAll().where("speaker", "=", speaker),
);

const talkAfter = statement((db, { conversation, at }: { conversation: string; at: number }) =>
  db
    .selectFrom("messages")
    .select("id")
    .where("conversation", "=", conversation)
    .where("at", ">", at)
    .limit(sql.lit(1)),
);

/** Before a private turn, asks whether its person is still in the groups that have talked since, and waits a moment. */
async function awaitLookups(
  tx: Tx,
  { speaker, burstStartedAt }: Conversation,
  { triggers }: { triggers: Trigger[] },
): Promise<number | null> {
  const owedSince = Math.min(burstStartedAt ?? FOREVER, ...triggers.map(({ at }) => at));
  if (!tx.settings.memory.groupsInPrivate || !speaker || owedSince > tx.now) return null;
  await indexMessages(tx, INDEX_BATCH); // what was said in a group a moment ago is in no history here
  const speakers = await speakersOf(tx, speaker);
  const lookups: Lookup[] = [];
  for (const each of speakers) lookups.push(...(await lookupsOf(tx, { speaker: each })));

  // One round for a turn, however many groups there are and however busy.
  const latest = lookups.filter(({ askedAt }) => owedSince <= askedAt && askedAt <= tx.now);
  if (latest.length === 0) {
    const askedAt = (stay: Stay): number => lookupFor(stay, lookups)?.askedAt ?? 0;
    const stays = (await staysOf(tx, speakers)).filter(({ isOpen }) => isOpen);
    for (const stay of stays.sort((a, b) => askedAt(a) - askedAt(b) || b.lastAt - a.lastAt))
      if (latest.length < AT_ONCE && (await isDue(tx, stay, lookupFor(stay, lookups))))
        latest.push(await ask(tx, stay));
  }
  const awaited = latest.find(({ state, askedAt }) => state === "asked" && askedAt + PATIENCE_MS > tx.now);
  return awaited ? awaited.askedAt + PATIENCE_MS : null;
}

function lookupFor({ speaker, conversation }: Member, lookups: readonly Lookup[]): Lookup | undefined {
  return lookups.find((it) => it.speaker === speaker && it.conversation === conversation);
}

/** A message of theirs does not make a lookup needless, since only that can tell of a join whose notice was lost. */
async function isDue(tx: Tx, { conversation, lastAt }: Stay, last: Lookup | undefined): Promise<boolean> {
  if (last && Math.abs(tx.now - last.askedAt) < REST_MS[last.state]) return false;
  const at = last?.state === "found" ? Math.min(last.askedAt, lastAt) : 0;
  if ((await talkAfter(tx, { conversation, at })).length === 0) return false;
  return isOnline(await findConnector(tx, chatOf(conversation).connector), tx.now);
}

async function ask(tx: Tx, { speaker, conversation }: Member): Promise<Lookup> {
  const { connector } = chatOf(conversation);
  const lookup: Lookup = { speaker, conversation, connector, askedAt: tx.now, state: "asked" };
  await tx.db
    .insertInto("memberLookups")
    .values(lookup)
    .onConflict((conflict) => conflict.columns(["speaker", "conversation"]).doUpdateSet(lookup))
    .execute();
  await requestWork(tx, { kind: "members", key: connector, lane: connector }, tx.now);
  return lookup;
}

/** Makes the lookups that a connector has been asked for, the newest first, since a turn may still wait for those. */
function lookupJob(transactions: Transactions, connector: Connector): Job {
  return async (key) => {
    const lookups = await transactions.run(async (tx) => {
      if (!(await claimLease(tx, "members", key))) return [];
      const asked = await tx.db
        .selectFrom("memberLookups")
        .selectAll()
        .where("connector", "=", key)
        .where("state", "=", sql.lit("asked"))
        .orderBy("askedAt", "desc")
        .limit(AT_ONCE)
        .execute();
      if (asked.length === 0) await finishWork(tx, "members", key, { at: null });
      return asked;
    });
    if (lookups.length === 0) return;
    await Promise.all(
      lookups.map(async (lookup) => {
        const found = (await connector.findMember?.(chatOf(lookup.conversation), lookup.speaker)) ?? null;
        await transactions.run(async (tx) => (await renewLease(tx, "members", key)) && settle(tx, lookup, found));
      }),
    );
    await transactions.run((tx) => finishWork(tx, "members", key, { at: tx.now }));
  };
}

async function settle(tx: Tx, lookup: Lookup, found: Membership | null): Promise<void> {
  const { speaker, conversation, askedAt } = lookup;
  const proof = askedAt <= tx.now ? found : null; // the clock may have gone back
  const settled = await tx.db
    .updateTable("memberLookups")
    .set({ state: proof ? "found" : "failed" })
    .where((eb) => eb.and({ speaker, conversation }))
    .returning("state")
    .executeTakeFirst();
  if (!settled) return; // they have been forgotten meanwhile
  if (proof?.joinedAt) await noteBreak(tx, lookup, Math.min(proof.joinedAt, askedAt));
  if (proof) await noteSeen(tx, lookup, askedAt);
  for (const id of await privateChatsOf(tx, await speakersOf(tx, speaker)))
    await requestJob(tx, "decide", await getConversation(tx, id));
}

const tables: TableRules = {
  memberLookups: {
    async forget({ db }, { people, conversations }) {
      for (const id of people) await db.deleteFrom("memberLookups").where("speaker", "=", id).execute();
      for (const id of conversations) await db.deleteFrom("memberLookups").where("conversation", "=", id).execute();
    },
    restore: ({ db }) => db.deleteFrom("memberLookups").execute(),
  },
};

/** Looks members up, so that a private chat knows a group beyond its person's last message there. */
export const membership: Feature = {
  tables,
  holdTurn: awaitLookups,
  connectorJobs: [{ kind: "members", create: ({ transactions }, connector) => lookupJob(transactions, connector) }],
};
