import { hash } from "node:crypto";
import { MINUTE } from "../base/clock.js";
import { type Segment, textOf } from "../base/segment.js";
import type { Echo, Incoming } from "../ports/connector.js";
import { statement } from "../store/statement.js";
import type { Tx } from "../store/transaction.js";
import { type Message, messagesWithPlatformId } from "./messages.js";

/** A live message that is older than this by the platform's clock was replayed, not merely delayed. */
export const LATE_MS = 5 * MINUTE;

/** Where a message belongs in its conversation. See `Message.at`. */
export function placeOf({ sentAt, fromHistory }: Echo, now: number): number {
  return fromHistory || now - sentAt > LATE_MS ? Math.min(sentAt, now) : now;
}

/** Covers words and kinds of segment only: labels and quotes differ between two deliveries of one message. */
export function fingerprintOf(segments: readonly Segment[]): string {
  const kinds = segments.flatMap((segment) =>
    segment.kind === "text" ? [] : segment.kind === "media" ? segment.media : segment.kind,
  );
  return hash("sha256", `${kinds.join()}\n${textOf(segments).trim()}`, "base64url").slice(0, 16);
}

const sameInSequence = statement(
  (
    db,
    {
      from,
      ...same
    }: {
      conversation: string;
      speaker: string;
      sentAt: number;
      sequence: string;
      fingerprint: string;
      from: number;
    },
  ) =>
    db
      .selectFrom("messages")
      .select("id")
      .where((eb) => eb.and(same))
      .where("at", ">=", from),
);

const MARKS = ["platformId", "speaker", "sentAt", "fingerprint"] as const;
type Marks = Pick<Message, (typeof MARKS)[number]>;

/** An id alone proves nothing, since ids collide; nor do words alone, since people repeat themselves. */
export function isSameMessage(a: Marks, b: Marks): boolean {
  const isAlike = a.sentAt === b.sentAt || a.fingerprint === b.fingerprint;
  return a.platformId === b.platformId && a.speaker === b.speaker && isAlike;
}

export function messagesWithPlatformIds({ db }: Tx, conversation: string, ids: string[]): Promise<Marks[]> {
  return db
    .selectFrom("messages")
    .select(MARKS)
    .where("conversation", "=", conversation)
    .where("platformId", "in", ids)
    .execute();
}

/** A message from history is also known by its place, which survives the platform renumbering its ids. */
export async function isDuplicate(
  tx: Tx,
  conversation: string,
  message: Incoming,
  fingerprint: string,
): Promise<boolean> {
  const { platformId, sentAt, sequence } = message;
  const speaker = message.speaker.id;
  const twins = await messagesWithPlatformId(tx, { conversation, platformId });
  if (twins.some((twin) => isSameMessage({ ...twin, platformId }, { platformId, speaker, sentAt, fingerprint })))
    return true;
  if (!message.fromHistory || sequence === undefined) return false;
  const from = sentAt - LATE_MS; // with no end, since our clock may have been fast
  return (await sameInSequence(tx, { conversation, speaker, sentAt, sequence, fingerprint, from })).length > 0;
}
