import { sql } from "kysely";
import type { SpeakerId } from "../base/segment.js";
import { type ChatConversation, getConversation, isChat } from "../chat/conversations.js";
import { getLife } from "../chat/life.js";
import { barredUntil } from "../outbox/proactive.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";

export interface PendingGroup {
  conversation: string;
  speaker: SpeakerId;
  name: string;
  count: number;
}

/** Who is waiting where, longest first. Like all in this file it reads counts and names, and never what was said. */
export function pendingByPerson({ db }: Session): Promise<PendingGroup[]> {
  return db
    .selectFrom("messages")
    .select(({ fn }) => ["conversation", "speaker", fn.max("name").as("name"), fn.countAll<number>().as("count")])
    .where("state", "=", sql.lit("pending"))
    .groupBy(["conversation", "speaker"])
    .orderBy(({ fn }) => fn.min("id"))
    .execute();
}

/** One conversation, as a self turn sees it. */
export interface Glimpse extends Pick<ChatConversation, "id" | "kind" | "title" | "unanswered"> {
  /** When the persona was last addressed there, or 0. */
  addressedAt: number;
  mayVisit: boolean;
  pending: PendingGroup[];
}

const MAX_GLIMPSES = 30;

/** The conversations in which people wait, then those most lately alive. */
export async function glimpses(tx: Tx): Promise<Glimpse[]> {
  const life = await getLife(tx);
  const pending = await pendingByPerson(tx);
  const recent = await tx.db
    .selectFrom("conversations")
    .select("id")
    .where("quietAt", ">", 0)
    .orderBy("quietAt", "desc")
    .limit(MAX_GLIMPSES)
    .execute();
  const ids = [...new Set([...pending.map(({ conversation }) => conversation), ...recent.map(({ id }) => id)])];
  const found: Glimpse[] = [];
  for (const id of ids.slice(0, MAX_GLIMPSES)) {
    const conversation = await getConversation(tx, id);
    if (!isChat(conversation)) continue;
    const { kind, title, unanswered, quietAt } = conversation;
    const mayVisit = barredUntil(tx, life, conversation) === 0;
    found.push({
      id,
      kind,
      title,
      unanswered,
      mayVisit,
      addressedAt: quietAt,
      pending: pending.filter((it) => it.conversation === id),
    });
  }
  return found;
}
