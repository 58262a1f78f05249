import type { Media } from "../senses/port.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";

/** A voice bubble's audio. It is kept only while the bubble may still be sent, so that it is paid for once. */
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
