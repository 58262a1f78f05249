import {
  findTurn,
  getConversation,
  SELF,
  scheduleOf,
  shownOf,
  type Turn,
  triggerOf,
  triggersOf,
} from "../../../src/chat/index.js";
import type { TurnKind } from "../../../src/ports/index.js";
import type { Tx } from "../../../src/store/index.js";
import { describePage, type PendingEvent, type PendingPage } from "./pages.js";

/** A turn, as a host sees it. */
export interface TurnContext {
  /** Null for a self turn. */
  conversation: string | null;
  kind: TurnKind;
  /** Why it is happening: `message`, or a trigger such as `check`, `visit` or `wake`. */
  reasons: string[];
  pending: PendingEvent[];
  pendingPage: PendingPage;
  /** The conversation's timer that is still to come. */
  nextCheck: { at: number; note: string | null } | null;
}

export async function describeTurn(tx: Tx, id: number): Promise<{ turn: Turn; context: TurnContext }> {
  const turn = (await findTurn(tx, id)) as Turn;
  const shown = shownOf(turn);
  const check = triggerOf(scheduleOf(await getConversation(tx, turn.conversation)).triggers, "check");
  const context = {
    conversation: turn.conversation === SELF ? null : turn.conversation,
    kind: turn.kind,
    reasons: [...(shown.page.length > 0 ? ["message"] : []), ...triggersOf(turn).map(({ kind }) => kind)],
    nextCheck: check ? { at: check.at, note: check.note } : null,
    ...(await describePage(tx, turn.conversation, shown)),
  };
  return { turn, context };
}
