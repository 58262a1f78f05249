import { DAY } from "../../base/clock.js";
import { prefixOf } from "../../base/quoting.js";
import type { SpeakerId } from "../../base/segment.js";
import type { Erased } from "../../hooks/tables.js";
import type { Seen } from "../../ports/senses.js";
import type { Tx } from "../../store/transaction.js";
import { addSticker, FOLDER, MAX_STICKER_BYTES, NAME_LENGTH } from "./stickers.js";

declare module "../../store/store.js" {
  interface Tables {
    sightings: SightingRow;
  }
}

/** One use of a sticker in a group. Those that it was learned from are kept, so that forgetting can reach it. */
export interface SightingRow {
  message: number;
  hash: string;
  conversation: string;
  speaker: SpeakerId;
  at: number;
}

const WITHIN_MS = 30 * DAY;
const MAX_LEARNED = 200;

/** Keeps a sticker once two people of a group have used it, so that nobody can plant one alone. */
export async function learnSticker(tx: Tx, seen: Seen): Promise<void> {
  const { conversation, message, speaker, hash, caption } = seen;
  const perGroup = tx.settings.stickers?.perGroup ?? 0;
  if (!seen.isSticker || conversation.split(":")[1] !== "group" || seen.bytes.length > MAX_STICKER_BYTES) return;
  const known = await tx.db.selectFrom("stickers").select(["hash", "conversation", "state"]).execute();
  const isSettled = known.some((it) => it.hash === hash && (it.state !== "local" || it.conversation === conversation));
  const learned = known.filter((it) => it.conversation !== FOLDER && it.state !== "rejected");
  const ours = learned.filter((it) => it.conversation === conversation && it.state === "local");
  if (isSettled || ours.length >= perGroup || learned.length >= MAX_LEARNED) return;

  await tx.db
    .deleteFrom("sightings")
    .where("conversation", "=", conversation)
    .where("at", "<", tx.now - WITHIN_MS)
    .where("hash", "not in", tx.db.selectFrom("stickers").select("hash"))
    .execute();
  const earlier = await tx.db
    .selectFrom("sightings")
    .select("speaker")
    .where((eb) => eb.and({ conversation, hash }))
    .execute();
  if (earlier.some((it) => it.speaker === speaker)) return;
  await tx.db.insertInto("sightings").values({ message, hash, conversation, speaker, at: tx.now }).execute();
  if (earlier.length > 0)
    await addSticker(tx, { hash, conversation, state: "local", name: prefixOf(caption, NAME_LENGTH), caption }, seen);
}

/** A sticker goes with a message that it was learned from, even an expired one, unless the operator has approved it. */
export async function eraseStickers({ db }: Tx, { messages, people, conversations }: Erased): Promise<void> {
  if (messages.size + people.length + conversations.length === 0) return;
  for (const { message, hash, conversation, speaker } of await db.selectFrom("sightings").selectAll().execute()) {
    if (!messages.has(message) && !people.includes(speaker) && !conversations.includes(conversation)) continue;
    await db.deleteFrom("sightings").where("message", "=", message).execute();
    await db
      .deleteFrom("stickers")
      .where((eb) => eb.and({ hash, conversation, state: "local" }))
      .execute();
  }
}
