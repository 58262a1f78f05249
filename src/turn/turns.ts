import { sql } from "kysely";
import { type Conversation, updateConversation } from "../inbox/conversations.js";
import type { Failure, TurnKind } from "../model/port.js";
import { only, statement } from "../store/statement.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";

export interface Turn {
  id: number;
  conversation: string;
  kind: TurnKind;
  /**
   * `calling`: a call is out. `waiting`: between calls. `failed`: its messages wait for the next one, or for the
   * operator. `closed`: it ended without a decision and holds nothing up any more.
   */
  state: "calling" | "waiting" | "decided" | "failed" | "closed";
  startedAt: number;
  endedAt: number | null;
  /** The conversation's `lastAddressed` when its last call began. */
  through: number;
  /** JSON: `Attempts`. */
  attempts: string;
  /** JSON: the validated `Decision`. */
  decision: string | null;
  /** Why its last call failed. */
  problem: string | null;
  fix: string | null;
}

const byId = statement((db, { id }: { id: number }) => db.selectFrom("turns").selectAll().where("id", "=", id));

export async function currentTurn(session: Session, { turn }: Conversation): Promise<Turn | undefined> {
  return turn === null ? undefined : only(await byId(session, { id: turn }));
}

type NewTurn = Pick<Turn, "conversation" | "kind" | "state" | "startedAt" | "through" | "attempts">;

const insert = statement((db, turn: NewTurn) => db.insertInto("turns").values(turn).returning("id"));

export async function insertTurn(tx: Tx, turn: NewTurn): Promise<number> {
  return only(await insert(tx, turn)).id;
}

const update = statement((db, { id, ...changes }: Partial<Turn> & { id: number }) =>
  db.updateTable("turns").set(changes).where("id", "=", id),
);

export async function updateTurn(tx: Tx, id: number, changes: Partial<Turn>): Promise<void> {
  await update(tx, { id, ...changes });
}

export async function failTurn(
  tx: Tx,
  turn: Pick<Turn, "id" | "conversation">,
  { problem, fix }: Pick<Failure, "problem" | "fix">,
): Promise<void> {
  await updateTurn(tx, turn.id, { state: "failed", endedAt: tx.now, problem, fix });
  tx.log(
    "warn",
    { conversation: turn.conversation, turn: turn.id },
    `A turn failed, and its messages are still pending. ${problem} ${fix}`,
  );
}

/** Makes way for a new turn. */
export async function closeTurn(tx: Tx, conversation: Conversation, turn: Turn): Promise<void> {
  await updateTurn(tx, turn.id, { state: "closed", endedAt: turn.endedAt ?? tx.now });
  await updateConversation(tx, conversation, { turn: null });
}

/** Oldest first. A conversation has at most one. */
export function failedTurns({ db }: Session): Promise<Turn[]> {
  return db.selectFrom("turns").selectAll().where("state", "=", sql.lit("failed")).orderBy("id").execute();
}
