import { HOUR, SECOND } from "../base/clock.js";
import type { SpeakerId } from "../base/segment.js";
import { t, UserError } from "../base/text.js";
import { findConversation } from "../chat/conversations.js";
import { findMessage, type Message } from "../chat/messages.js";
import { speakersOf } from "../chat/people.js";
import { addTombstones, hasTombstone } from "../chat/tombstones.js";
import { findRecord, type MemoryRecord, sourcesOf } from "../memory/records.js";
import type { Forgettable } from "../store/journal.js";
import type { Transactions, Tx } from "../store/transaction.js";
import { aimAt, aimAtMessage, chatsWith, openErasure } from "./begin.js";
import { advance, BREATH_MS, findErasure, isOver } from "./erase.js";
import type { Erasure } from "./erasure.js";

export interface Forgotten {
  messages: number;
  records: number;
}

export type Target =
  { person: SpeakerId } | { conversation: string } | { message: number } | { record: number; withSources?: boolean };

/** If its caller dies, the engine takes an erasure over after this long. */
const RESERVED_MS = 3 * SECOND;

/**
 * Forgets something. A person is all of their linked speakers. What one transaction cannot erase is hidden, and left
 * to the erase job. `answer` is said once all is erased.
 */
export async function forget(tx: Tx, target: Target, answer?: Erasure["answer"]): Promise<Erasure> {
  const erasure = await begin(tx, target, answer);
  await advance(tx, erasure);
  return erasure;
}

async function begin(tx: Tx, target: Target, answer?: Erasure["answer"]): Promise<Erasure> {
  const erasure = await openErasure(tx, { answer });
  // A command is the newest message. It may have been heard late, and what its sender wrote after it is new.
  const command = answer && (await findMessage(tx, erasure.through.messages));
  const at = command?.sentAt ?? erasure.at;
  erasure.heardAt = Math.min(erasure.heardAt, at);
  const tombstones = (await resolve(tx, target)).map((what) => ({ at, heardAt: erasure.heardAt, forget: what }));
  // The limit on answers to commands counts a chat's messages, so a stranger may have that removed once an hour.
  for (const { forget: what } of answer ? tombstones : [])
    if (await hasTombstone(tx, { forget: what, at: at - HOUR })) erasure.removeAt = tx.now + HOUR;
  await addTombstones(tx, tombstones);
  for (const { forget: what } of tombstones) await aimAt(tx, erasure, what);
  if ("message" in target) await aimAtMessage(tx, erasure, await existing(tx, target.message));
  return erasure;
}

/** As `forget`, but it takes the steps itself and returns when all is erased. Others write during `pause`. */
export async function forgetWholly(
  transactions: Pick<Transactions, "run">,
  target: Target,
  pause: (ms: number) => Promise<unknown>,
): Promise<Forgotten> {
  let erasure = await transactions.run(async (tx) => {
    const begun = await begin(tx, target);
    await advance(tx, begun, RESERVED_MS);
    return begun;
  });
  for (let canGoOn = !isOver(erasure); canGoOn; ) {
    await pause(BREATH_MS);
    [erasure, canGoOn] = await transactions.run(async (tx) => {
      const current = await findErasure(tx, erasure.id);
      if (!current) return [erasure, false];
      const at = await advance(tx, current, RESERVED_MS);
      return [current, !isOver(current) && at <= tx.now];
    });
  }
  return { messages: erasure.messages, records: erasure.records };
}

/** What its sender withdraws is forgotten too. An unsent reply that answers other messages as well still goes out. */
export async function forgetWithdrawn(tx: Tx, message: number): Promise<void> {
  const erasure = await openErasure(tx, { isWithdrawal: true });
  await aimAtMessage(tx, erasure, await existing(tx, message));
  await advance(tx, erasure);
}

async function existing(tx: Tx, id: number): Promise<Message> {
  const message = await findMessage(tx, id);
  if (!message)
    throw new UserError(
      t('没有这条消息。编号可用 "memory search" 查看。', 'There is no such message. "memory search" shows their ids.'),
    );
  return message;
}

async function resolve(tx: Tx, target: Target): Promise<Forgettable[]> {
  if ("person" in target) {
    const people = await speakersOf(tx, target.person);
    // The persona's own side of a private chat is kept out by the chat's tombstone.
    const chats = (await chatsWith(tx, people)).map((conversation) => ({ conversation }));
    return [...people.map((person) => ({ person })), ...chats];
  }
  if ("message" in target) return [];
  if ("conversation" in target) {
    if (!(await findConversation(tx, target.conversation)))
      throw new UserError(
        t(
          "没有这个对话。请写成 qq:group:500 这样的格式。",
          "There is no such conversation. Write it as in qq:group:500.",
        ),
      );
    return [{ conversation: target.conversation }];
  }
  const record = await findRecord(tx, target.record);
  if (!record)
    throw new UserError(
      t('没有这条记忆。编号可用 "memory search" 查看。', 'There is no such record. "memory search" shows their ids.'),
    );
  return lineageOf(tx, record, target.withSources ?? false);
}

/** Its earlier versions go with it, oldest first, or one of them would stand again. */
async function lineageOf(
  tx: Tx,
  { id, conversation, createdAt }: Pick<MemoryRecord, "id" | "conversation" | "createdAt">,
  withSources: boolean,
): Promise<Forgettable[]> {
  const all: Forgettable[] = [];
  const earlier = await tx.db
    .selectFrom("records")
    .select(["id", "conversation", "createdAt"])
    .where("supersededBy", "=", id)
    .execute();
  for (const record of earlier) all.push(...(await lineageOf(tx, record, withSources)));
  const sources: { conversation: string; message: string; sentAt: number }[] = [];
  for (const source of await sourcesOf(tx, { record: id })) {
    const message = await findMessage(tx, source.message);
    if (message?.platformId) sources.push({ conversation, message: message.platformId, sentAt: message.sentAt });
  }
  return [
    ...all,
    { record: id, createdAt, conversation, sources: sources.map(({ message }) => message) },
    ...(withSources ? sources : []),
  ];
}
