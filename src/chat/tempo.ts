import { sql } from "kysely";
import { MINUTE, SECOND } from "../base/clock.js";
import type { Settings } from "../ports/settings.js";
import { statement } from "../store/statement.js";
import type { Tx } from "../store/transaction.js";
import { type Conversation, isOwners } from "./conversations.js";

// With `turn.tempo: human`, how long a person would take.

/** An owner gives orders, and a chat without rules is the operator's own, in the console or a terminal. */
export function isHuman(settings: Settings, conversation: Conversation): boolean {
  const { kind, connector } = conversation;
  const isOperators = isOwners(settings, conversation) || settings.chatRules[connector] === undefined;
  return settings.turn.tempo === "human" && (kind === "private" || kind === "group") && !isOperators;
}

const COLD_MS = 5 * MINUTE;

const lineBefore = statement((db, { conversation, id }: { conversation: string; id: number }) =>
  db
    .selectFrom("messages")
    .select("at")
    .where("conversation", "=", conversation)
    .where("id", "!=", id)
    .where("event", "=", sql.lit(0))
    .orderBy("at", "desc")
    .limit(sql.lit(1)),
);

function between({ random }: Tx, least: number, most: number): number {
  return Math.round(least + (most - least) * random());
}

/** How long a line lies unseen, given the one before. A chat's very first is seen at once, so that people know it is alive. */
export function noticeMs(tx: Tx, conversation: Conversation, lastAt: number | undefined): number {
  if (lastAt === undefined || !isHuman(tx.settings, conversation)) return 0;
  return tx.now - lastAt < COLD_MS ? between(tx, SECOND, 6 * SECOND) : between(tx, 10 * SECOND, 45 * SECOND);
}

export async function timeToNotice(tx: Tx, conversation: Conversation, id: number): Promise<number> {
  const [last] = isHuman(tx.settings, conversation) ? await lineBefore(tx, { conversation: conversation.id, id }) : [];
  return noticeMs(tx, conversation, last?.at);
}

/** When it begins to type. Briskly the call counts as typing, while a person first thinks, mostly for a moment. */
export function typingFrom(tx: Tx, conversation: Conversation, calledAt: number): number {
  return isHuman(tx.settings, conversation) ? tx.now + Math.round(SECOND * (1 + 9 * tx.random() ** 3)) : calledAt;
}

/** Briskly it types about seven Chinese characters a second, and as a person two to four. Letters go faster. */
export function typingMs(tx: Tx, conversation: Conversation, text: string, isFirst: boolean): number {
  const bytes = Buffer.byteLength(text);
  if (!isHuman(tx.settings, conversation)) return Math.min(600 + 50 * bytes, 6 * SECOND);
  const pauseMs = isFirst ? SECOND : between(tx, 2 * SECOND, 6 * SECOND);
  const characters = (bytes + text.length) / 4;
  return Math.min(Math.round(pauseMs + characters * between(tx, 250, 500)), between(tx, 20 * SECOND, 30 * SECOND));
}

/** How late it is for something `aheadMs` away: by up to a tenth of that, and a quarter of an hour at most. */
export function lateness({ settings, random }: Pick<Tx, "settings" | "random">, aheadMs: number): number {
  return settings.turn.tempo === "human" ? Math.round(Math.min(aheadMs / 10, 15 * MINUTE) * random()) : 0;
}
