import { getConversation, SELF } from "../inbox/conversations.js";
import type { TurnKind } from "../model/port.js";
import { agendaOf, cueOf } from "../plans/agenda.js";
import type { Tx } from "../store/transaction.js";
import { cuesOf, findTurn, shownOf, type Turn } from "../turn/turns.js";
import { describePage, type PendingEvent, type PendingPage } from "./pages.js";

/** A turn, as a host sees it. */
export interface TurnContext {
  /** Null for a self turn. */
  conversation: string | null;
  kind: TurnKind;
  /** Why it is happening: `message`, or a cue such as `check`, `visit` or `wake`. */
  reasons: string[];
  pending: PendingEvent[];
  pendingPage: PendingPage;
  /** The conversation's timer that is still to come. */
  nextCheck: { at: number; note: string | null } | null;
}

export async function describeTurn(tx: Tx, id: number): Promise<{ turn: Turn; context: TurnContext }> {
  const turn = (await findTurn(tx, id)) as Turn;
  const shown = shownOf(turn);
  const check = cueOf(agendaOf(await getConversation(tx, turn.conversation)).cues, "check");
  const context = {
    conversation: turn.conversation === SELF ? null : turn.conversation,
    kind: turn.kind,
    reasons: [...(shown.page.length > 0 ? ["message"] : []), ...cuesOf(turn).map(({ kind }) => kind)],
    nextCheck: check ? { at: check.at, note: check.note } : null,
    ...(await describePage(tx, turn.conversation, shown)),
  };
  return { turn, context };
}
