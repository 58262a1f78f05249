import { sql } from "kysely";
import { HOUR, MINUTE, SECOND } from "../../base/clock.js";
import type { MediaKind } from "../../base/segment.js";
import { type Conversation, isOwners, requestJob } from "../../chat/conversations.js";
import type { Trigger } from "../../chat/schedule.js";
import type { Events } from "../../hooks/feature.js";
import type { Tx } from "../../store/transaction.js";

/** A turn also looks at the last few media of others, since people post first and ask afterwards. */
const JUST_BEFORE = { ms: 2 * MINUTE, count: 3 };
/** How long media that no turn has needed can still be asked about by quoting it. Its URL lasts little longer. */
const IDLE_MS = HOUR;

export function isPicture(kind: MediaKind): boolean {
  return kind === "image" || kind === "sticker";
}

/** Notes where a new message's media can be had, and has it read at once if a turn is owed. */
export async function noteAttachments(
  tx: Tx,
  { conversation, message, id, shift, isPending }: Events["heard"],
): Promise<void> {
  const { attachments = [], segments, speaker } = message;
  const { senses } = tx.settings;
  if (!senses) return;
  const rows = attachments.flatMap(({ segment, url, handle }) => {
    const found = segments[segment];
    if (found?.kind !== "media" || (isPicture(found.media) && !senses.sees)) return [];
    // A sticker is fetched whether or not a turn wants it, but only once, so it waits to see.
    const dueAt = tx.now + (found.media === "sticker" ? JUST_BEFORE.ms : IDLE_MS);
    return { segment: segment + shift, kind: found.media, url, handle, dueAt };
  });
  const common = { conversation: conversation.id, message: id, speaker: speaker.id, storedAt: tx.now };
  for (const row of rows.slice(0, senses.perMessage)) {
    await tx.db
      .insertInto("attachments")
      .values({ ...common, ...row, state: "idle" })
      .execute();
    await requestJob(tx, "sense", conversation, row.dueAt);
  }
  if (isPending) await want(tx, conversation, true);
}

/** Has the media read that a turn is about to be shown: in pending messages, in what they quote, and just before. */
async function want(tx: Tx, conversation: Conversation, isAddressed: boolean): Promise<void> {
  const attachments = tx.db.selectFrom("attachments").select("id").where("conversation", "=", conversation.id);
  const pending = tx.db
    .selectFrom("messages")
    .where("conversation", "=", conversation.id)
    .where("state", "=", sql.lit("pending" as const));
  const latest = attachments
    .where("dueAt", ">", tx.now - JUST_BEFORE.ms)
    .where("storedAt", ">", tx.now - JUST_BEFORE.ms)
    .orderBy("id", "desc")
    .limit(JUST_BEFORE.count);
  const priority = isOwners(tx.settings, conversation) ? "owner" : isAddressed ? "addressed" : "unprompted";
  const wanted = await tx.db
    .updateTable("attachments")
    .set({ state: "wanted", dueAt: tx.now, standing: priority })
    .where("conversation", "=", conversation.id)
    .where("state", "=", "idle")
    .where((eb) =>
      eb.or([
        eb("message", "in", pending.select("id")),
        eb("message", "in", pending.select("quotes").$narrowType<{ quotes: number }>()),
        eb("id", "in", latest),
      ]),
    )
    .returning("id")
    .execute();
  if (wanted.length > 0) await requestJob(tx, "sense", conversation);
}

/**
 * Until when a new turn should wait for its media, or null if it can start. The ceiling runs from the turn's first
 * reason, so a stream of pictures cannot push it back. The sense job ends the wait early.
 */
export async function awaitMedia(
  tx: Tx,
  conversation: Conversation,
  { speakers, triggers }: { speakers: readonly string[]; triggers: readonly Trigger[] },
): Promise<number | null> {
  const { senses } = tx.settings;
  const since = conversation.burstStartedAt ?? triggers[0]?.at;
  if (!senses || since === undefined) return null;
  const ceiling = since + Math.round(senses.waitSeconds * SECOND);
  if (ceiling <= tx.now) return null;
  await want(tx, conversation, speakers.length > 0);
  const unread = await tx.db
    .selectFrom("attachments")
    .select("id")
    .where("conversation", "=", conversation.id)
    .where("state", "in", ["wanted", "begun"])
    .where("standing", "is not", null)
    .limit(1)
    .executeTakeFirst();
  return unread ? ceiling : null;
}
