import { getConversation, openConversation, updateConversation } from "../inbox/conversations.js";
import type { SpeakerId } from "../inbox/segment.js";
import { getLife, updateLife } from "../life/life.js";
import { move } from "../outbox/bubbles.js";
import { unlink } from "../people/people.js";
import { agendaOf, updateAgenda } from "../plans/agenda.js";
import { pauseBuild } from "../portrait/builds.js";
import type { Tx } from "../store/transaction.js";
import { defineTexts, storeText, t } from "../text.js";
import { closeTurn, currentTurn } from "../turn/turns.js";
import { forgetAgain } from "./forget.js";
import type { Forgettable } from "./tombstones.js";

const TEXTS = defineTexts("restore", {
  maybeSent: t("备份之后它可能已经发出", "it may have been sent after the backup was made"),
  restored: t("数据已从备份恢复", "the store was restored"),
  buildPaused: t("数据已从备份恢复。", "The store was restored."),
});

/** A wish that must outlive the store, so it is also written to a journal beside it. It holds no text. */
export type JournalEntry = { at: number } & (
  | { forget: Forgettable }
  | { muted: boolean }
  | { optedOut: boolean; connector: string; peer: string }
  | { unlinked: SpeakerId }
);

/** Makes a backup safe to run: the world has moved on since, and nothing in it may be answered or sent again. */
export async function adoptRestored(tx: Tx, journal: readonly JournalEntry[]): Promise<void> {
  const { db, now } = tx;
  await db.updateTable("messages").set({ state: "context" }).where("state", "=", "pending").execute();
  for (const bubble of await db
    .selectFrom("bubbles")
    .selectAll()
    .where("state", "in", ["pending", "submitted"])
    .execute()) {
    await move(tx, bubble, "submitted", TEXTS.maybeSent, {
      submittedAt: bubble.submittedAt ?? bubble.readyAt,
    });
    await move(tx, bubble, "unknown", TEXTS.restored);
  }
  for (const { id } of await db.selectFrom("conversations").select("id").execute()) {
    const conversation = await getConversation(tx, id);
    const turn = await currentTurn(tx, conversation);
    if (turn) await closeTurn(tx, conversation, turn);
    await updateAgenda(tx, conversation, {
      wait: undefined,
      cues: agendaOf(conversation).cues?.filter(({ at }) => at > now),
    });
  }
  const { wakeAt } = await getLife(tx);
  const awake = wakeAt !== null && wakeAt <= now ? { sleptAt: null, wakeCondition: null, wakeAt: null } : {};
  await updateLife(tx, { ...awake, waking: 0, personalLeft: 0, restoredAt: now, bedtimeAfter: now, dailyAfter: now });
  await db
    .updateTable("work")
    .set({ holder: null, leaseUntil: 0, waitingFor: null, dueAt: now })
    .where((eb) => eb.or([eb("dueAt", "is not", null), eb("waitingFor", "is not", null)]))
    .execute();
  await db.updateTable("connectors").set({ holder: null, leaseUntil: 0 }).execute();
  await db.updateTable("runs").set({ state: "paused" }).execute();
  await db.updateTable("mirrors").set({ stale: 1, files: "{}" }).execute();
  await db
    .updateTable("requests")
    .set({ state: "unknown", inFlight: 0, words: null, why: storeText(TEXTS.restored) })
    .where("state", "in", ["waiting", "submitted"])
    .execute();
  await db.updateTable("tasks").set({ state: "unfinished" }).where("state", "=", "open").execute();
  await pauseBuild(tx, TEXTS.buildPaused);
  await db.deleteFrom("mailbox").execute();
  await db.deleteFrom("alerts").execute();
  await db.deleteFrom("linkCodes").execute();
  for (const entry of journal) await replay(tx, entry);
}

async function replay(tx: Tx, entry: JournalEntry): Promise<void> {
  if ("forget" in entry) return forgetAgain(tx, entry.forget, entry.at);
  if ("muted" in entry) return updateLife(tx, { muted: entry.muted ? 1 : 0 });
  if ("unlinked" in entry) return void (await unlink(tx, entry.unlinked, entry.at));
  const conversation = await openConversation(tx, entry.connector, { kind: "private", peer: entry.peer });
  await updateConversation(tx, conversation, { optedOut: entry.optedOut ? 1 : 0 });
}
