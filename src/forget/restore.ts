import { findConversation, openConversation, updateConversation } from "../chat/conversations.js";
import { updateLife } from "../chat/life.js";
import { unlink } from "../chat/people.js";
import { addTombstones, hasTombstone } from "../chat/tombstones.js";
import { emit } from "../hooks/feature.js";
import { applyBlock, applyReins } from "../outbox/reins.js";
import type { Chat } from "../ports/connector.js";
import {
  addToJournal,
  type JournalEntry,
  missingFrom,
  type Reins,
  storedJournal,
  type Tombstone,
} from "../store/journal.js";
import type { Tx } from "../store/transaction.js";
import { aimAt, openErasure } from "./begin.js";
import { advance, isOver } from "./erase.js";
import type { Erasure } from "./erasure.js";
import { tableRules } from "./tables.js";

/**
 * Makes a backup safe to run: the world has moved on since, and nothing in it may be answered or sent again. It obeys
 * each entry of the journal that the backup is too old to know.
 */
export async function adoptRestored(tx: Tx, journal: readonly JournalEntry[]): Promise<void> {
  for (const { restore } of tableRules(tx)) if (restore !== "kept") await restore(tx);
  for (const { state } of await tx.db.selectFrom("erasures").select("state").orderBy("id").execute())
    await finish(tx, { ...JSON.parse(state), isWithdrawal: false, answer: undefined, removeAt: 0 });
  // An upgraded store knows where each switch stands, and not the older entries that led there.
  const last = new Map(journal.map((entry) => [switchOf(entry), entry]));
  const standing = journal.filter((entry) => last.get(switchOf(entry)) === entry);
  for (const entry of missingFrom(await storedJournal(tx), standing))
    await ("forget" in entry ? forgetAgain(tx, entry) : obey(tx, entry));
}

/** What a later entry can set again. Any other stands for itself. */
function switchOf(entry: JournalEntry): string | JournalEntry {
  if ("blocked" in entry) return `blocked ${entry.blocked}`;
  if ("reins" in entry) return `${entry.chat} ${Object.keys(entry.reins)}`;
  return "muted" in entry ? "muted" : "optedOut" in entry ? `${entry.connector} ${entry.peer}` : entry;
}

async function finish(tx: Tx, erasure: Erasure): Promise<void> {
  while (!isOver(erasure) && (await advance(tx, erasure)) <= tx.now);
}

async function forgetAgain(tx: Tx, tombstone: Tombstone): Promise<void> {
  const { forget: what, at, heardAt } = tombstone;
  // A backup of format 14 has no journal, but its tombstone tells that it holds only newer talk.
  const isDone = heardAt === undefined && !("words" in what) && (await hasTombstone(tx, tombstone));
  await addTombstones(tx, [tombstone]);
  if (isDone) return;
  const erasure = { ...(await openErasure(tx)), at, heardAt: heardAt ?? at };
  await aimAt(tx, erasure, what);
  await finish(tx, erasure);
}

async function obey(tx: Tx, entry: Exclude<JournalEntry, Tombstone>): Promise<void> {
  await addToJournal(tx, [entry]);
  if ("muted" in entry) return updateLife(tx, { muted: entry.muted ? 1 : 0 });
  if ("unlinked" in entry) return void (await unlink(tx, entry.unlinked, entry.at));
  if ("blocked" in entry) return applyBlock(tx, entry.blocked, entry.until);
  if ("cancelled" in entry) return emit(tx, "cancelledSince", entry.cancelled);
  if ("reins" in entry) return restoreReins(tx, entry.chat, entry.reins);
  const conversation = await openConversation(tx, entry.connector, { kind: "private", peer: entry.peer });
  await updateConversation(tx, conversation, { optedOut: entry.optedOut ? 1 : 0 });
}

/** The backup may be older than the chat. One is made again only for what still holds, since it may have been forgotten. */
async function restoreReins(tx: Tx, id: string, reins: Partial<Reins>): Promise<void> {
  const [connector = "", kind, peer = ""] = id.split(":");
  const stillHolds =
    kind !== "private" || reins.trial === 1 || (reins.quietedUntil ?? reins.takenOverUntil ?? 0) > tx.now;
  if (stillHolds || (await findConversation(tx, id)))
    await applyReins(tx, await openConversation(tx, connector, { kind: kind as Chat["kind"], peer }), reins);
}
