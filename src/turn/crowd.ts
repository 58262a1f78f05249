import { type SelectQueryBuilder, sql } from "kysely";
import { MINUTE, SECOND } from "../base/clock.js";
import { defineTexts, t } from "../base/text.js";
import { findConnector } from "../chat/connectors.js";
import type { ChatConversation, Conversation } from "../chat/conversations.js";
import { causersOf } from "../chat/looks.js";
import { rankOf } from "../chat/ranks.js";
import { isAskedBy } from "../hooks/feature.js";
import { freshMs } from "../outbox/enqueue.js";
import { RANKS, type Rank } from "../ports/queue.js";
import type { Settings } from "../ports/settings.js";
import { clearAlert, raiseAlert } from "../store/alerts.js";
import type { Job } from "../store/scheduler.js";
import { onlyRow, statement } from "../store/statement.js";
import type { Db, Tables } from "../store/store.js";
import type { Transactions, Tx } from "../store/transaction.js";
import { claimLease, finishWork, type Next, NO_CONNECTOR, releaseOne, requestWork } from "../store/work.js";
import type { TurnInput } from "./input.js";

// An account sends only so fast, so a turn waits, unpaid, until its reply could go out soon. Those that wait stand in a
// line, by rank and then by how long they have waited, and the crowd job lets them in as the account catches up.

const TEXTS = defineTexts("crowd", {
  waiting: (connector: string) =>
    t(
      `在 ${connector} 上同时找它的人太多，账号发不过来，他们正在排队。`,
      `More people are writing to ${connector} than the account can answer at once, so they wait in line.`,
    ),
  waitingFix: t(
    '消息不会丢，主人和它回复过的人排在前面。"status" 会显示有多少人在等；如果是骚扰，请用 /屏蔽 或 "control block" 屏蔽他们。',
    'No message is lost, and owners and people whom it has answered before go first. "status" shows how many wait. If it is spam, block them with /block or "control block".',
  ),
});

/** How many bubbles a reply that is still being written is taken to have. */
const BUBBLES_A_TURN = 2;
/** Fewer than this in a line are not worth an alert. */
const CROWD = 10;
const LOOK_MS = SECOND;

/** Chats that share a pace: an account's, or those of one kind where the platform paces each kind apart. */
interface Line {
  /** The start of its conversations' ids. */
  prefix: string;
  /** The usual time between two sends. */
  gapMs: number;
}

async function lineOf(tx: Tx, connector: string, kind: string): Promise<Line> {
  const { pacing, outbox } = tx.settings;
  const ours = pacing ? 1.25 * outbox.spacingMs : 0;
  const platforms: number | undefined = JSON.parse((await findConnector(tx, connector))?.spacingMs ?? "{}")[kind];
  return platforms === undefined
    ? { prefix: `${connector}:`, gapMs: ours }
    : { prefix: `${connector}:${kind}:`, gapMs: Math.max(ours, platforms) };
}

/** How much sending may lie ahead of a new turn. Someone known waits only where their reply might go stale. */
function allowanceMs(settings: Settings, rank: Rank): number {
  return rank === RANKS.stranger ? MINUTE : Math.max(MINUTE, freshMs(settings) / 2);
}

const countAhead = statement((db, { like, except, now }: { like: string; except: string; now: number }) => {
  const count = db.fn.countAll<number>().as("count");
  const bubbles = db
    .selectFrom("bubbles")
    .select(count)
    .where("open", "=", sql.lit(1))
    .where("conversation", "like", like)
    .where("state", "in", ["pending", "submitted"])
    .where("deadline", ">", now)
    // What waits for one group's mute to end holds up nobody else.
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom("work")
            .select("key")
            .where((eb) => eb.and({ "work.kind": "outbox", waitingFor: "silenced" }))
            .whereRef("key", "=", "bubbles.conversation"),
        ),
      ),
    );
  const turns = db
    .selectFrom("work")
    .select(count)
    .where("dueAt", "<=", now)
    // With `=`, SQLite would read the row of every conversation that there has ever been.
    .where("kind", "like", "decide")
    .where("key", "like", like)
    .where("key", "!=", except)
    .where("leaseUntil", ">", now);
  return db.selectNoFrom([bubbles.as("bubbles"), turns.as("turns")]).$narrowType<{ bubbles: number; turns: number }>();
});

/** How long it would take to send what is queued or being written. */
async function backlogMs(tx: Tx, { prefix, gapMs }: Line, except = ""): Promise<number> {
  const { bubbles, turns } = onlyRow(await countAhead(tx, { like: `${prefix}%`, except, now: tx.now }));
  return (bubbles + BUBBLES_A_TURN * turns) * gapMs;
}

const SINCE = sql<number>`coalesce("burstStartedAt", "quietAt")`;

function inLine(db: Db, like: string): SelectQueryBuilder<Tables, "work" | "conversations", object> {
  return db
    .selectFrom("work")
    .innerJoin("conversations", "conversations.id", "work.key")
    .where("waitingFor", "=", sql.lit("crowd"))
    .where("key", "like", like);
}

const anyoneBefore = statement((db, { like, rank, since }: { like: string; rank: Rank; since: number }) =>
  inLine(db, like)
    .select("key")
    .where((eb) => eb.or([eb("rank", "<", rank), eb("rank", "=", rank).and(eb(SINCE, "<", since))]))
    .limit(sql.lit(1)),
);

function rankOfTurn(tx: Tx, { speaker }: Conversation, { speakers, triggers }: TurnInput): Promise<Rank> | Rank {
  if (isAskedBy(tx, "owner", triggers)) return RANKS.owner;
  return rankOf(tx, [speaker, ...speakers, ...causersOf(triggers)]);
}

/** Puts a turn in line, unless it may start now. One that has an answer in hand has been paid for, and goes on. */
export async function waitInLine(tx: Tx, conversation: ChatConversation, input: TurnInput): Promise<Next | null> {
  if (input.turn?.decision || input.turn?.rounds) return null;
  const { id, connector, kind, burstStartedAt, quietAt } = conversation;
  const line = await lineOf(tx, connector, kind);
  const rank = line.gapMs > 0 ? await rankOfTurn(tx, conversation, input) : RANKS.owner;
  if (rank === RANKS.owner) return null;
  const before = await anyoneBefore(tx, { like: `${line.prefix}%`, rank, since: burstStartedAt ?? quietAt });
  if (before.length === 0 && (await backlogMs(tx, line, id)) < allowanceMs(tx.settings, rank)) return null;
  await requestWork(tx, { kind: "crowd", key: line.prefix, lane: NO_CONNECTOR }, tx.now + LOOK_MS);
  return { at: null, waitingFor: "crowd", rank };
}

/** Lets in the head of a line, as far as there is room. The key is the line's prefix. */
export function crowdJob(transactions: Transactions): Job {
  return (key) =>
    transactions.run(async (tx) => {
      if (!(await claimLease(tx, "crowd", key))) return;
      const [connector = "", kind = ""] = key.split(":");
      const line = await lineOf(tx, connector, kind);
      const waiting = await inLine(tx.db, `${key}%`)
        .select(["work.kind", "key", "lane", "rank"])
        .orderBy("rank")
        .orderBy(SINCE)
        .limit(200)
        .execute();
      let aheadMs = await backlogMs(tx, line);
      let left = waiting.length;
      for (const work of waiting) {
        if (aheadMs >= allowanceMs(tx.settings, work.rank)) break;
        await releaseOne(tx, work);
        aheadMs += BUBBLES_A_TURN * line.gapMs;
        left--;
      }
      const cause = `crowd:${key.slice(0, -1)}`;
      if (left >= CROWD) await raiseAlert(tx, { cause, problem: TEXTS.waiting(connector), fix: TEXTS.waitingFix });
      if (waiting.length === 0) await clearAlert(tx, cause);
      await finishWork(tx, "crowd", key, { at: waiting.length > 0 ? tx.now + LOOK_MS : null });
    });
}
