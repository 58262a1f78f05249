import { sql } from "kysely";
import type { SpeakerId } from "../base/segment.js";
import { readFault, type StoredText, type WithFault } from "../base/text.js";
import type { BubbleState } from "../ports/connector.js";
import type { TurnKind } from "../ports/model.js";
import { insertion, onlyRow, statement } from "../store/statement.js";
import type { Flag, Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { revokeLease } from "../store/work.js";
import { type Conversation, getConversation, updateConversation } from "./conversations.js";
import { findMessage, type Message } from "./messages.js";
import { scheduleOf, type Trigger, updateSchedule } from "./schedule.js";
import { blankRuns } from "./tool-runs.js";

declare module "../store/store.js" {
  interface Tables {
    turns: Numbered<Turn>;
  }
}

export interface Turn {
  id: number;
  conversation: string;
  kind: TurnKind;
  /**
   * `calling`: a call is out. `asked`: a host has queued it. `waiting`: between calls. `failed`: its messages wait for the next one, or for the
   * operator. `closed`: it ended without a decision and holds nothing up any more.
   */
  state: "calling" | "asked" | "waiting" | "decided" | "failed" | "closed";
  startedAt: number;
  endedAt: number | null;
  /** When it last failed, whatever has become of it since. */
  failedAt: number | null;
  /** The conversation's `lastAddressed` when its last call began. */
  through: number;
  /** JSON: `Attempts`. */
  attempts: string;
  /** JSON: the `Trigger`s that it has taken. */
  cues: string;
  /** How many of its answers have asked for tools, and as JSON the rest of what they said. */
  rounds: number;
  carried: string | null;
  /** It has been given untrusted words, such as a web page, or a trigger from a turn that had. */
  exposed: Flag;
  /** JSON: `Shown`, for its last call. */
  shown: string | null;
  /** The highest ids in `shown`, which tell forgetting where to begin. */
  newestMessage: number;
  newestRecord: number;
  /** JSON: the validated `Decision`. Before the turn has ended, it is one that still lacks its words. */
  decision: string | null;
  /** Why its last call failed. */
  problem: StoredText | null;
  fix: StoredText | null;
}

/** What a prompt held, which is all that its answer can settle, quote or mention. */
export interface Shown {
  at: number;
  /** `rest` is where the unshown part of a long message begins. */
  page: { message: number; speaker: SpeakerId; at: number; from: number; rest: number | null }[];
  history: number[];
  /** Those that the page and the history quote. */
  quoted?: number[];
  /** Those that its acts were done to, which it answers as much as its page. */
  actedOn?: number[];
  undelivered: { id: number; state: BubbleState }[];
  /** From the snapshot: records, and messages from before the history. */
  records?: number[];
  recalled?: number[];
  /** Earlier turns whose own words it repeated, such as the reason for a feeling. */
  turns?: number[];
  /** The usage trail: the records that recall brought up, as against those that are always shown. */
  used?: number[];
  offersTools?: boolean;
  /** How many messages awaited consolidation. */
  waiting?: number;
}

export const NOTHING_SHOWN: Shown = { at: 0, page: [], history: [], undelivered: [] };

export function shownOf({ shown }: Pick<Turn, "shown">): Shown {
  return shown ? JSON.parse(shown) : NOTHING_SHOWN;
}

export function shownMessages({ page, history, quoted = [], recalled = [] }: Shown): number[] {
  return [...page.map(({ message }) => message), ...history, ...quoted, ...recalled];
}

export function shownRecords({ records = [], used = [] }: Shown): number[] {
  return [...records, ...used];
}

type StoredShown = Pick<Turn, "shown" | "newestMessage" | "newestRecord">;

export function storeShown(shown: Shown | undefined): StoredShown {
  return {
    shown: shown ? JSON.stringify(shown) : null,
    newestMessage: Math.max(0, ...shownMessages(shown ?? NOTHING_SHOWN)),
    newestRecord: Math.max(0, ...shownRecords(shown ?? NOTHING_SHOWN)),
  };
}

export function triggersOf({ cues }: Turn): Trigger[] {
  return JSON.parse(cues);
}

const byId = statement((db, { id }: { id: number }) => db.selectFrom("turns").selectAll().where("id", "=", id));

export async function findTurn(session: Session, id: number): Promise<Turn | undefined> {
  return (await byId(session, { id }))[0];
}

export async function currentTurn(session: Session, { turn }: Conversation): Promise<Turn | undefined> {
  return turn === null ? undefined : onlyRow(await byId(session, { id: turn }));
}

type NewTurn = Pick<Turn, "conversation" | "kind" | "state" | "startedAt" | "through" | "attempts" | "cues"> &
  Partial<Pick<Turn, "exposed">> &
  StoredShown;

const insert = insertion((db, turn: NewTurn) => db.insertInto("turns").values({ exposed: 0, ...turn, rounds: 0 }));

export async function insertTurn(tx: Tx, turn: NewTurn): Promise<Turn> {
  return {
    rounds: 0,
    carried: null,
    exposed: 0,
    endedAt: null,
    failedAt: null,
    decision: null,
    problem: null,
    fix: null,
    ...turn,
    id: await insert(tx, turn),
  };
}

const update = statement((db, { id, ...changes }: Partial<Turn> & { id: number }) =>
  db.updateTable("turns").set(changes).where("id", "=", id),
);

export async function updateTurn(tx: Tx, id: number, changes: Partial<Turn>): Promise<void> {
  await update(tx, { id, ...changes });
}

/** Makes way for a new turn. */
export async function closeTurn(tx: Tx, conversation: Conversation, turn: Turn): Promise<void> {
  await updateTurn(tx, turn.id, { state: "closed", endedAt: turn.endedAt ?? tx.now });
  if (turn.rounds > 0) await blankRuns(tx, turn.id);
  await updateConversation(tx, conversation, { turn: null });
}

/** Ends a turn from outside its job, whose call is aborted and whose answer will be discarded. */
export async function abandonTurn(tx: Tx, turn: Turn): Promise<void> {
  await closeTurn(tx, await getConversation(tx, turn.conversation), turn);
  await revokeLease(tx, "decide", turn.conversation);
}

export function turnsUnderWay({ db }: Session): Promise<Turn[]> {
  return db
    .selectFrom("conversations")
    .innerJoin("turns", "turns.id", "conversations.turn")
    .selectAll("turns")
    .where("turns.state", "!=", "failed")
    .execute();
}

/** Oldest first. A conversation has at most one. */
export async function failedTurns({ db }: Session): Promise<WithFault<Turn>[]> {
  const rows = await db.selectFrom("turns").selectAll().where("state", "=", sql.lit("failed")).orderBy("id").execute();
  return rows.map(readFault);
}

/** Takes these kinds of trigger off a conversation's schedule, and abandons the turn that has one in hand. */
export async function dropTriggers(tx: Tx, id: string, ...kinds: Trigger["kind"][]): Promise<void> {
  const conversation = await getConversation(tx, id);
  const isMeant = ({ kind }: Trigger): boolean => kinds.includes(kind);
  await updateSchedule(tx, conversation, {
    triggers: scheduleOf(conversation).triggers?.filter((trigger) => !isMeant(trigger)),
  });
  const turn = await currentTurn(tx, conversation);
  if (turn && triggersOf(turn).some(isMeant)) await abandonTurn(tx, turn);
}

/** The wanted messages of a prompt's history and page, without those that have been withdrawn since. */
export async function shownStanding(
  session: Session,
  { history, page }: Shown,
  isWanted: (id: number) => boolean,
): Promise<Message[]> {
  const messages: Message[] = [];
  for (const id of [...history, ...page.map(({ message }) => message)].filter(isWanted)) {
    const message = await findMessage(session, id);
    if (message && message.state !== "recalled") messages.push(message);
  }
  return messages;
}
