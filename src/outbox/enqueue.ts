import { MINUTE } from "../clock.js";
import { findConnector } from "../connector/connectors.js";
import { withAnswered } from "../inbox/addressing.js";
import { type Conversation, requestJob, updateConversation } from "../inbox/conversations.js";
import type { SpeakerId } from "../inbox/segment.js";
import type { Tx } from "../store/transaction.js";
import { type Answered, type Bubble, insertBubble } from "./bubbles.js";
import { splitText } from "./split.js";

export interface Words {
  text: string;
  quotes: string | null;
  mentions: SpeakerId[];
}

export interface Reply {
  kind: Bubble["kind"];
  callerId?: string;
  turn: number | null;
  words: Words[];
  answers: Answered[];
  /** When the persona began on it. Time spent thinking counts as typing. */
  begunAt: number;
}

/** A quick typist: about seven Chinese characters a second, and never a long wait. */
export function typingMs(text: string): number {
  return Math.min(600 + 50 * Buffer.byteLength(text), 6000);
}

/** Puts a reply in the outbox, one row a bubble. Returns their ids. */
export async function enqueue(tx: Tx, conversation: Conversation, reply: Reply): Promise<number[]> {
  if (reply.words.length === 0) return [];
  const { now, settings } = tx;
  const limit = (await findConnector(tx, conversation.connector))?.maxTextLength ?? Number.POSITIVE_INFINITY;
  const parts = reply.words.flatMap((words) =>
    splitText(words.text, limit).map((text, index) =>
      index === 0 ? { ...words, text } : { text, quotes: null, mentions: [] },
    ),
  );
  const ids: number[] = [];
  let readyAt = reply.begunAt;
  for (const [part, { text, quotes, mentions }] of parts.entries()) {
    const typing = settings.pacing && reply.kind !== "notice" ? typingMs(text) : 0;
    readyAt = Math.max(now, readyAt + typing);
    const id = await insertBubble(tx, {
      conversation: conversation.id,
      kind: reply.kind,
      callerId: reply.callerId ?? null,
      turn: reply.turn,
      part,
      text,
      quotes,
      mentions: JSON.stringify(mentions),
      answers: JSON.stringify(reply.answers),
      createdAt: now,
      typingMs: typing,
      readyAt,
      deadline: readyAt + Math.round(settings.outbox.deadlineMinutes * MINUTE),
    });
    ids.push(id);
  }
  await noteAnswered(
    tx,
    conversation,
    reply.answers.map(({ speaker }) => speaker),
  );
  await requestJob(tx, "outbox", conversation);
  return ids;
}

export async function enqueueNotice(tx: Tx, conversation: Conversation, text: string): Promise<void> {
  await enqueue(tx, conversation, {
    kind: "notice",
    turn: null,
    words: [{ text, quotes: null, mentions: [] }],
    answers: [],
    begunAt: tx.now,
  });
}

/** Opens, or renews, the time in which these speakers can follow up without naming the persona. */
export async function noteAnswered(tx: Tx, conversation: Conversation, speakers: SpeakerId[]): Promise<void> {
  if (conversation.kind === "private") return;
  await updateConversation(tx, conversation, { answered: withAnswered(conversation.answered, speakers, tx.now) });
}
