import { DAY, MINUTE } from "../base/clock.js";
import { type Conversation, isOwners } from "../chat/conversations.js";
import { LATE_MS } from "../chat/duplicates.js";
import { findMessage } from "../chat/messages.js";
import { PROOF_WINDOW_MS } from "../chat/tombstones.js";
import type { Echo } from "../ports/connector.js";
import type { Tx } from "../store/transaction.js";
import { couldBe } from "./echoes.js";
import { setReins } from "./reins.js";

export function isLive({ fromHistory, sentAt }: Echo, now: number): boolean {
  return !fromHistory && now - sentAt <= LATE_MS;
}

/** Has the persona stay out of a chat in which the operator has typed the line `id`, unless that could be its own echo. */
export async function takeOver(tx: Tx, conversation: Conversation, id: number): Promise<void> {
  const line = await findMessage(tx, id);
  if (!line || isOwners(tx.settings, conversation)) return;
  const sent = await tx.db
    .selectFrom("bubbles")
    .selectAll()
    .where("conversation", "=", conversation.id)
    .where("createdAt", ">", tx.now - DAY)
    .where("submittedAt", ">", tx.now - PROOF_WINDOW_MS)
    .execute();
  // A receipt has claimed the echo of any other. A forgotten one has no words left to tell by.
  const unproven = sent.filter(({ state, platformId }) => state !== "delivered" || platformId === null);
  if (unproven.some((bubble) => bubble.text === "" || couldBe(line, bubble))) return;
  await setReins(tx, conversation, {
    takenOverUntil: tx.now + Math.round((tx.settings.takeoverMinutes ?? 0) * MINUTE),
  });
}
