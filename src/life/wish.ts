import { MINUTE } from "../clock.js";
import { type Conversation, getConversation, SELF } from "../inbox/conversations.js";
import type { SpeakerId } from "../inbox/segment.js";
import { addCue, agendaOf, cueOf } from "../plans/agenda.js";
import type { Plans } from "../plans/read.js";
import type { Tx } from "../store/transaction.js";
import { getLife, updateLife } from "./life.js";

const WISH_INTERVAL_MS = 30 * MINUTE;

/** Hands a visitor's turn's wish to a self turn: the first at once, later ones merged, and at most twice an hour. */
export async function addWish(
  tx: Tx,
  wish: NonNullable<Plans["wish"]>,
  from: Conversation,
  speakers: SpeakerId[],
): Promise<void> {
  const { sleptAt, wishAfter } = await getLife(tx);
  if (sleptAt !== null) return;
  // An id that the model made up could carry text, so only those of its own conversation pass.
  const attention = wish.attention && {
    observeChannelIds: wish.attention.observeChannelIds?.filter((id) => id === from.id).slice(0, 1),
    targetPersonIds:
      wish.attention.targetPersonIds &&
      speakers.filter((id) => wish.attention?.targetPersonIds?.includes(id)).slice(0, 5),
  };
  const self = await getConversation(tx, SELF);
  const earlier = cueOf(agendaOf(self).cues, "wish");
  const at = earlier?.at ?? Math.max(tx.now, wishAfter);
  await addCue(tx, self, {
    kind: "wish",
    at,
    sleep: (earlier?.sleep ?? 0) + Number(wish.sleep),
    attention: attention ?? earlier?.attention ?? null,
  });
  await updateLife(tx, { wishAfter: Math.max(at, tx.now) + WISH_INTERVAL_MS });
}
