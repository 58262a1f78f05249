import { tableRules } from "../forget/tables.js";
import { openConversation, updateConversation } from "../inbox/conversations.js";
import { updateLife } from "../life/life.js";
import { unlink } from "../people/people.js";
import type { JournalEntry, Tx } from "../store/transaction.js";
import { forgetAgain } from "./forget.js";

/** Makes a backup safe to run: the world has moved on since, and nothing in it may be answered or sent again. */
export async function adoptRestored(tx: Tx, journal: readonly JournalEntry[]): Promise<void> {
  for (const { restore } of tableRules(tx)) if (restore !== "kept") await restore(tx);
  for (const entry of journal) await replay(tx, entry);
}

async function replay(tx: Tx, entry: JournalEntry): Promise<void> {
  if ("forget" in entry) return forgetAgain(tx, entry.forget, entry.at);
  if ("muted" in entry) return updateLife(tx, { muted: entry.muted ? 1 : 0 });
  if ("unlinked" in entry) return void (await unlink(tx, entry.unlinked, entry.at));
  const conversation = await openConversation(tx, entry.connector, { kind: "private", peer: entry.peer });
  await updateConversation(tx, conversation, { optedOut: entry.optedOut ? 1 : 0 });
}
