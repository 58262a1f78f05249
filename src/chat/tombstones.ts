import { MINUTE } from "../base/clock.js";
import type { SpeakerId } from "../base/segment.js";
import type { Echo } from "../ports/connector.js";
import { statement } from "../store/statement.js";
import type { Forgettable, Tx } from "../store/transaction.js";

declare module "../store/store.js" {
  interface Tables {
    tombstones: TombstoneRow;
  }
}

/** Says that something was forgotten up to a time, and holds nothing of what it was. */
export interface TombstoneRow {
  key: string;
  at: number;
}

function keyOf(what: { person: SpeakerId } | { conversation: string; message?: string }): string {
  return "person" in what ? what.person : `${what.conversation} ${what.message ?? ""}`;
}

export async function addTombstone(tx: Tx, what: Forgettable, at: number): Promise<void> {
  if ("record" in what) return;
  await tx.db
    .insertInto("tombstones")
    .values({ key: keyOf(what), at })
    .onConflict((conflict) => conflict.column("key").doUpdateSet({ at }).where("tombstones.at", "<", at))
    .execute();
}

const covering = statement((db, keys: { person: string; conversation: string; message: string; at: number }) =>
  db
    .selectFrom("tombstones")
    .select("at")
    .where("key", "in", [keys.person, keys.conversation, keys.message])
    .where("at", ">=", keys.at),
);

/** A platform's clock may run behind ours, and what is said live just after forgetting must not be taken for old. */
const LIVE_SLACK_MS = 5 * MINUTE;

/** Whether a message that a catch-up, a replay or an import brings had been forgotten. */
export async function isForgotten(
  tx: Tx,
  conversation: string,
  person: SpeakerId | null,
  message: Pick<Echo, "platformId" | "sentAt" | "fromHistory">,
): Promise<boolean> {
  const keys = {
    person: person ?? "",
    conversation: keyOf({ conversation }),
    message: keyOf({ conversation, message: message.platformId }),
  };
  return (await covering(tx, { ...keys, at: message.sentAt + (message.fromHistory ? 0 : LIVE_SLACK_MS) })).length > 0;
}
