import { MINUTE } from "../base/clock.js";
import type { Media } from "../ports/senses.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";

declare module "../store/store.js" {
  interface Tables {
    recordings: RecordingRow;
  }
}

/** A voice bubble's audio. It is kept only while it may still be sent or replayed, so that it is paid for once. */
export interface RecordingRow {
  bubble: number;
  type: string;
  base64: string;
}

export async function saveRecording(tx: Tx, bubble: number, { bytes, type }: Media): Promise<void> {
  await tx.db
    .insertInto("recordings")
    .values({ bubble, type, base64: Buffer.from(bytes).toString("base64") })
    .execute();
}

export async function findRecording(session: Session, bubble: number): Promise<Media | undefined> {
  const row = await session.db.selectFrom("recordings").selectAll().where("bubble", "=", bubble).executeTakeFirst();
  return row && { type: row.type, bytes: Buffer.from(row.base64, "base64") };
}

export async function dropRecording(tx: Tx, bubble: number): Promise<void> {
  await tx.db.deleteFrom("recordings").where("bubble", "=", bubble).execute();
}

/** How long after it was sent a feature may still want one. */
const REPLAY_MS = MINUTE;

export function isReplayed({ features, settings }: Tx, conversation: string): boolean {
  return features.some(({ replaysAudio }) => replaysAudio?.(settings, conversation));
}

/** Drops those that were kept for a replay and have had their time. Returns when the next has. */
export async function expireRecordings(tx: Tx, conversation: string): Promise<number | null> {
  const kept = await tx.db
    .selectFrom("bubbles")
    .select(["id", "submittedAt"])
    .where("id", "in", tx.db.selectFrom("recordings").select("bubble"))
    .where((eb) => eb.and({ conversation, state: "delivered" }))
    .orderBy("id")
    .execute();
  for (const { id, submittedAt } of kept) {
    const until = (submittedAt ?? 0) + REPLAY_MS;
    if (until > tx.now) return until;
    await dropRecording(tx, id);
  }
  return null;
}
