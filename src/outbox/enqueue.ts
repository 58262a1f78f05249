import { MINUTE } from "../clock.js";
import { findConnector } from "../connector/connectors.js";
import { type Conversation, requestJob } from "../inbox/conversations.js";
import type { SpeakerId } from "../inbox/segment.js";
import type { Tx } from "../store/transaction.js";
import { type Answered, insertBubble } from "./bubbles.js";
import { splitText } from "./split.js";

export interface Words {
  text: string;
  quotes: string | null;
  mentions: SpeakerId[];
}

export interface Reply {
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
    const typing = settings.pacing ? typingMs(text) : 0;
    readyAt = Math.max(now, readyAt + typing);
    const id = await insertBubble(tx, {
      conversation: conversation.id,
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
  if (ids.length > 0) await requestJob(tx, "outbox", conversation);
  return ids;
}
