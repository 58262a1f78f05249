import { decisionSchema } from "../features/index.js";
import { type Conversation, findConversation, getConversation, isChat, requestJob } from "../inbox/conversations.js";
import { pendingSpeakers } from "../inbox/messages.js";
import { getLife } from "../life/life.js";
import { NO_ATTEMPTS } from "../model/attempts.js";
import { pendingBubbles } from "../outbox/bubbles.js";
import { cancelUnsaid } from "../outbox/cancel.js";
import { type Cue, holdForHost, updateAgenda } from "../plans/agenda.js";
import type { Tx } from "../store/transaction.js";
import { defineTexts, t } from "../text.js";
import { NO_ROOM, openTurn, schemaFor } from "../turn/begin.js";
import { cleaned, namesIn } from "../turn/clean.js";
import { type Committed, commitDecision } from "../turn/commit.js";
import type { Decision } from "../turn/decision.js";
import type { Occasion } from "../turn/occasion.js";
import { type Staged, stage, turnKindOf } from "../turn/stage.js";
import { abandonTurn, currentTurn, findTurn, insertTurn, shownOf, type Turn, updateTurn } from "../turn/turns.js";
import { UserError } from "../user-error.js";
import { revoke } from "../work/rows.js";

const TEXTS = defineTexts("bubble", {
  newerDecision: t("已被较新的决定取代", "a newer decision replaced it"),
});

export async function knownConversation(tx: Tx, id: string): Promise<Conversation> {
  const conversation = await findConversation(tx, id);
  if (!conversation)
    throw new UserError(
      t(
        "没有这个对话。请使用 accept() 返回的 id。",
        "There is no such conversation. Use the id that accept() returned.",
      ),
    );
  return conversation;
}

/** What a turn would be shown if it began now, whatever holds the conversation. It takes no cue. */
export async function preview(
  tx: Tx,
  conversation: Conversation,
  maxTokens: number,
): Promise<Staged & { occasion: Occasion }> {
  const rows = await pendingSpeakers(tx, { conversation: conversation.id });
  const occasion = {
    turn: undefined,
    cues: [],
    speakers: rows.sort((a, b) => a.first - b.first).map(({ speaker }) => speaker),
  };
  const staged = await stage(tx, conversation, await getLife(tx), occasion, {
    task: "decide",
    maxTokens,
    meaning: null,
    tools: [],
  });
  if (!staged) throw new UserError(NO_ROOM.problem, NO_ROOM.fix);
  return { ...staged, occasion };
}

export interface HostDecision {
  answer: unknown;
  /** The turn that asked for it, or else the conversation that it is for. */
  target: { turn: number } | { conversation: string };
  /** False if the host will write and deliver the words itself. */
  executeReply: boolean;
  maxTokens: number;
}

/** Commits a decision that a host brings, through the same rules as one that a job got from the model. */
export async function decideForHost(
  tx: Tx,
  { answer, target, executeReply, maxTokens }: HostDecision,
): Promise<Committed & { turn: Turn }> {
  const turn = await ("turn" in target
    ? takeOver(tx, target.turn)
    : openForHost(tx, target.conversation, answer, maxTokens));
  const hasPending = shownOf(turn).page.length > 0;
  const conversation = await getConversation(tx, turn.conversation);
  const decision = cleaned(schemaFor(tx, turn), namesIn(tx, conversation)).safeParse(answer).data;
  if (!decision)
    throw new UserError(
      t("这不是一个决定。", "That is not a decision."),
      hasPending
        ? t("有消息待处理时，它需要 say 或 replyPlan。", "With messages pending it needs say or replyPlan.")
        : null,
    );

  const isLeftToHost = !executeReply && decision.replyPlan.action === "reply";
  const replyPlan: Decision["replyPlan"] = { action: hasPending ? "wait" : "listen" };
  const committed = await commitDecision(
    tx,
    conversation,
    turn,
    isLeftToHost ? { ...decision, replyPlan, say: [] } : decision,
  );
  if (isLeftToHost) {
    await updateTurn(tx, turn.id, { decision: JSON.stringify(decision) });
    await updateAgenda(tx, conversation, { wait: undefined });
    if (hasPending)
      await holdForHost(
        tx,
        conversation,
        shownOf(turn).page.map(({ speaker }) => speaker),
      );
  }
  await requestJob(tx, "decide", conversation);
  return { ...committed, turn };
}

async function takeOver(tx: Tx, id: number): Promise<Turn> {
  const turn = await findTurn(tx, id);
  if (!turn?.shown || turn.state === "decided" || turn.state === "closed") {
    throw new UserError(
      t(
        "这个 controlId 没有在等待决定：它已经有了决定，或已被更新的取代。",
        "That controlId is not awaiting a decision: it has had one, or something newer has replaced it.",
      ),
    );
  }
  await revoke(tx, "decide", turn.conversation);
  return turn;
}

/** A decision about replying replaces the turn under way and all unsent words. One of plans alone leaves both be. */
async function openForHost(tx: Tx, id: string, answer: unknown, maxTokens: number): Promise<Turn> {
  const attempts = JSON.stringify(NO_ATTEMPTS);
  let conversation = await knownConversation(tx, id);
  const decision = decisionSchema.safeParse(answer).data;
  if (!isChat(conversation) || !decision) {
    const kind = turnKindOf(tx, conversation, { speakers: [], cues: [] });
    return insertTurn(tx, {
      conversation: id,
      kind,
      state: "calling",
      startedAt: tx.now,
      through: 0,
      attempts,
      cues: "[]",
      shown: null,
    });
  }
  const earlier = await currentTurn(tx, conversation);
  if (earlier) await abandonTurn(tx, earlier);
  conversation = await getConversation(tx, id);
  const unsent = (await pendingBubbles(tx, id)).filter(({ turn }) => turn !== null);
  await cancelUnsaid(tx, conversation, unsent, TEXTS.newerDecision);
  const staged = await preview(tx, conversation, maxTokens);
  // With nothing pending, a turn that still lacks its words needs a cue to go on.
  const lacksWords =
    staged.occasion.speakers.length === 0 && decision.say.length === 0 && decision.replyPlan.action === "reply";
  const cues: Cue[] = lacksWords ? [{ kind: "visit", at: tx.now }] : [];
  return openTurn(tx, conversation, { ...staged.occasion, cues }, staged, { state: "calling", attempts });
}
