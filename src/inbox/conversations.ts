import type { Chat } from "../connector/port.js";
import type { Settings } from "../settings.js";
import { only, statement } from "../store/statement.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { request, type WorkKind } from "../work/rows.js";

export interface Conversation extends Chat {
  /** `<connector>:<kind>:<peer>` */
  id: string;
  connector: string;
  title: string | null;
  /** What the account is called here: its group card. */
  selfName: string | null;
  silencedUntil: number;
  /** When the first message that no turn has seen arrived. */
  burstStartedAt: number | null;
  /** When the burst will have settled, unless more comes. */
  quietAt: number;
  /** The id of the newest addressed message. */
  lastAddressed: number;
  /** JSON: when each recently answered speaker was answered. */
  answered: string;
  /** The turn that is under way, or that failed. */
  turn: number | null;
  /** The first message of the prompt's history. It moves in blocks. */
  historyFromAt: number;
  historyFromId: number;
  /** Messages up to this id have passed the provider's moderation. */
  clearedThrough: number;
  /** Moderation refusals since the last good turn. */
  moderated: number;
}

export function conversationId(connector: string, { kind, peer }: Chat): string {
  return `${connector}:${kind}:${peer}`;
}

/** Applies the group allow and deny lists. */
export function hears(settings: Settings, connector: string, { kind, peer }: Chat): boolean {
  const groups = settings.chatRules[connector]?.groups;
  return kind === "private" || !groups || (!groups.deny.includes(peer) && (groups.allow?.includes(peer) ?? true));
}

const byId = statement((db, { id }: { id: string }) => db.selectFrom("conversations").selectAll().where("id", "=", id));

const insert = statement((db, names: Pick<Conversation, "id" | "connector" | "kind" | "peer">) =>
  db
    .insertInto("conversations")
    .values({
      ...names,
      silencedUntil: 0,
      quietAt: 0,
      lastAddressed: 0,
      answered: "{}",
      historyFromAt: 0,
      historyFromId: 0,
      clearedThrough: 0,
      moderated: 0,
    })
    .returningAll(),
);

const update = statement((db, { id, ...changes }: Partial<Conversation> & { id: string }) =>
  db.updateTable("conversations").set(changes).where("id", "=", id),
);

/** Every change to a conversation, its messages or its bubbles begins by reading it here. */
export async function findConversation(session: Session, id: string): Promise<Conversation | undefined> {
  return (await byId(session, { id }))[0];
}

export async function getConversation(session: Session, id: string): Promise<Conversation> {
  return only(await byId(session, { id }));
}

export async function openConversation(tx: Tx, connector: string, chat: Chat): Promise<Conversation> {
  const id = conversationId(connector, chat);
  return (
    (await findConversation(tx, id)) ?? only(await insert(tx, { id, connector, kind: chat.kind, peer: chat.peer }))
  );
}

/** Changes the row, and `conversation` with it, so that the rest of the transaction sees the change. */
export async function updateConversation(
  tx: Tx,
  conversation: Conversation,
  changes: Partial<Conversation>,
): Promise<void> {
  if (Object.entries(changes).every(([key, value]) => conversation[key as keyof Conversation] === value)) return;
  await update(tx, { id: conversation.id, ...changes });
  Object.assign(conversation, changes);
}

/** Has one of the conversation's jobs look at it by `at`. */
export function requestJob(tx: Tx, kind: WorkKind, conversation: Conversation, at: number = tx.now): Promise<void> {
  return request(tx, { kind, key: conversation.id, lane: conversation.connector }, at);
}
