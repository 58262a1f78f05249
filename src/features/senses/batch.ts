import { defineTexts, t } from "../../base/text.js";
import { today } from "../../model/calls.js";
import type { Unread } from "../../ports/senses.js";
import type { Tx } from "../../store/transaction.js";
import { closeAttachment, dropUnusedCaptions } from "./erase.js";
import type { AttachmentRow, SenseSettings } from "./tables.js";

const TEXTS = defineTexts("senses", {
  capped: (cap: string) => t(`已达到今天的上限（senses.${cap}）。`, `Today's cap is reached (senses.${cap}).`),
});

const READ_AT_ONCE = 4;
const LOOKED_AT_ONCE = 100;

export function logUnread(
  tx: Tx,
  { conversation, message, kind, standing: priority }: AttachmentRow,
  { problem }: Unread,
): void {
  // Nobody is waiting for a sticker that is only being counted, and a busy group sends many.
  tx.log(priority ? "warn" : "debug", { conversation, message, kind }, `Media stays a placeholder. ${problem}`);
}

/** Stickers that are only counted have caps of their own, so that they cannot use up what turns need. */
async function capOn(
  tx: Tx,
  settings: SenseSettings,
  { speaker, standing: priority }: AttachmentRow,
): Promise<Unread | null> {
  const { all, own } = await tx.db
    .selectFrom("attachments")
    .select((eb) => [
      eb.fn.countAll<number>().as("all"),
      eb.fn.countAll<number>().filterWhere("speaker", "=", speaker).as("own"),
    ])
    .where("day", "=", await today(tx))
    .where("standing", priority ? "is not" : "is", null)
    .executeTakeFirstOrThrow();
  const total = priority ? "perDay" : "stickersPerDay";
  const cap = all >= settings[total] ? total : own >= settings.perSpeakerPerDay && "perSpeakerPerDay";
  return cap ? { problem: TEXTS.capped(cap) } : null;
}

/** Takes the next step for each of a conversation's attachments that is due, and returns those that it has begun. */
export async function beginBatch(tx: Tx, conversation: string): Promise<AttachmentRow[]> {
  const { senses } = tx.settings;
  const due = await tx.db
    .selectFrom("attachments")
    .selectAll()
    .where("conversation", "=", conversation)
    .where("dueAt", "<=", tx.now)
    .orderBy((eb) => eb("state", "=", "wanted"), "desc")
    .orderBy("id")
    .limit(LOOKED_AT_ONCE)
    .execute();
  const begun: AttachmentRow[] = [];
  for (const row of due) {
    const { id, state, kind } = row;
    if (state === "done") {
      await tx.db.deleteFrom("attachments").where("id", "=", id).execute();
      await dropUnusedCaptions(tx, [row]);
    } else if (!senses || state === "begun" || (state === "idle" && kind !== "sticker")) {
      // One that is found begun was cut off, perhaps in a call that was billed.
      await closeAttachment(tx, id);
    } else if (begun.length < READ_AT_ONCE && (await begin(tx, senses, row))) {
      begun.push(row);
    }
  }
  return begun;
}

async function begin(tx: Tx, settings: SenseSettings, row: AttachmentRow): Promise<boolean> {
  const cap = await capOn(tx, settings, row);
  if (cap) {
    logUnread(tx, row, cap);
    await closeAttachment(tx, row.id);
    return false;
  }
  await tx.db
    .updateTable("attachments")
    .set({ state: "begun", url: null, handle: null, day: await today(tx) })
    .where("id", "=", row.id)
    .execute();
  return true;
}

export async function nextDue({ db }: Tx, conversation: string): Promise<number | null> {
  const { at } = await db
    .selectFrom("attachments")
    .select(({ fn }) => fn.min<number | null>("dueAt").as("at"))
    .where("conversation", "=", conversation)
    .executeTakeFirstOrThrow();
  return at;
}
