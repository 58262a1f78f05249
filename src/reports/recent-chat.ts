import { textOf } from "../base/segment.js";
import { type CodedText, readText } from "../base/text.js";
import { findConversation } from "../chat/conversations.js";
import type { Decision } from "../chat/decision.js";
import { type Message, pendingSpeakers, segmentsOf } from "../chat/messages.js";
import { currentTurn, findTurn } from "../chat/turns.js";
import { openBubbles } from "../outbox/bubbles.js";
import type { Session } from "../store/store.js";
import type { WaitReason } from "../store/work.js";

/** What has come of the last thing that was said in a conversation. */
export type ChatState =
  | { kind: "idle" | "thinking" | "typing" }
  | { kind: "waiting"; obstacle: WaitReason; problem: CodedText | null }
  | { kind: "silent"; turn: number; reason: string | null }
  | { kind: "failed"; turn: number; problem: CodedText | null; fix: CodedText | null };

export interface RecentChat {
  /** Oldest first. */
  lines: { id: number; at: number; isOwn: boolean; text: string }[];
  standing: ChatState;
}

/** The end of a conversation, as someone who waits in it wants to see it. */
export async function recentChat(session: Session, conversation: string, limit: number): Promise<RecentChat> {
  const latest = await session.db
    .selectFrom("messages")
    .select(["id", "at", "own", "segments", "state", "turn"])
    .where("conversation", "=", conversation)
    .orderBy("at", "desc")
    .orderBy("id", "desc")
    .limit(limit)
    .execute();
  const shown = latest.filter(({ state }) => state !== "recalled");
  return {
    lines: shown.map((it) => ({ id: it.id, at: it.at, isOwn: it.own === 1, text: textOf(segmentsOf(it)) })).reverse(),
    standing: await chatStateOf(session, conversation, latest[0]),
  };
}

async function chatStateOf(session: Session, id: string, last?: Pick<Message, "own" | "turn">): Promise<ChatState> {
  const conversation = await findConversation(session, id);
  if (!conversation || !last) return { kind: "idle" };
  const turn = await currentTurn(session, conversation);
  if (turn?.state === "failed")
    return { kind: "failed", turn: turn.id, problem: readText(turn.problem), fix: readText(turn.fix) };
  if ((await pendingSpeakers(session, { conversation: id })).length > 0) {
    const work = await session.db
      .selectFrom("work")
      .select("waitingFor")
      .where("kind", "=", "decide")
      .where("key", "=", id)
      .executeTakeFirst();
    if (!work?.waitingFor) return { kind: "thinking" };
    return { kind: "waiting", obstacle: work.waitingFor, problem: readText(turn?.problem ?? null) };
  }
  const bubbles = await openBubbles(session, { conversation: id });
  if (bubbles.some(({ state }) => state === "pending" || state === "submitted")) return { kind: "typing" };
  const settling = last.own === 0 && last.turn !== null ? await findTurn(session, last.turn) : undefined;
  if (!settling) return { kind: "idle" };
  const { replyPlan }: Partial<Decision> = JSON.parse(settling.decision ?? "{}");
  return { kind: "silent", turn: settling.id, reason: replyPlan?.reason ?? null };
}
