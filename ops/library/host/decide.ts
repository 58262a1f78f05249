import type { z } from "zod";
import { defineTexts, t, UserError } from "../../../src/base/index.js";
import type { RejectedPlan } from "../../../src/chat/index.js";
import {
  abandonTurn,
  type Conversation,
  currentTurn,
  type Decision,
  findTurn,
  getConversation,
  getLife,
  holdForHost,
  insertTurn,
  isChat,
  pendingSpeakers,
  requestJob,
  SELF,
  shownOf,
  storeShown,
  type Trigger,
  type Turn,
  updateSchedule,
  updateTurn,
} from "../../../src/chat/index.js";
import { decisionSchema } from "../../../src/features/index.js";
import { NO_ATTEMPTS, NO_ROOM } from "../../../src/model/index.js";
import { cancelUnsaid, pendingBubbles } from "../../../src/outbox/index.js";
import { revokeLease, type Tx } from "../../../src/store/index.js";
import {
  type BuiltPrompt,
  buildPrompt,
  type Committed,
  commitDecision,
  namesIn,
  openTurn,
  schemaFor,
  type TurnInput,
  turnKindOf,
  withCleanWords,
} from "../../../src/turn/index.js";
import { type decideContextSchema, knownConversation } from "../inputs.js";
import { deliveryIdOf } from "./deliveries.js";
import { fingerprintOf, once } from "./operations.js";

const TEXTS = defineTexts("bubble", {
  newerDecision: t("已被较新的决定取代", "a newer decision replaced it"),
});

/** What a turn would be shown if it began now, whatever holds the conversation. It takes no trigger. */
export async function preview(
  tx: Tx,
  conversation: Conversation,
  maxTokens: number,
): Promise<BuiltPrompt & { input: TurnInput }> {
  const rows = await pendingSpeakers(tx, { conversation: conversation.id });
  const input = {
    turn: undefined,
    triggers: [],
    speakers: rows.sort((a, b) => a.first - b.first).map(({ speaker }) => speaker),
  };
  const built = await buildPrompt(tx, conversation, await getLife(tx), input, {
    task: "decide",
    maxTokens,
    meaning: null,
    tools: [],
  });
  if (!built) throw new UserError(NO_ROOM.problem, NO_ROOM.fix);
  return { ...built, input };
}

export interface Decided {
  decisionId: string;
  deliveryIds: string[];
  /** The parts that were not carried out. The rest stands. */
  refused: { field: RefusedField; why: RejectedPlan["why"] }[];
}

type RefusedField =
  | ("replyPlan" | "say" | "sticker" | "nextCheckAt" | "sleepPlan" | "attention" | "visit" | "tools")
  | ("retrievePlan" | "identityPlan" | "consolidationPlan" | "observe" | "feelings" | "tend")
  | ("remind" | "cancelReminders");

type DecideContext = z.output<typeof decideContextSchema>;

/** Commits a decision that a host brings, through the same rules as one that a job got from the model. */
export function decideOnce(tx: Tx, answer: unknown, context: DecideContext, maxTokens: number): Promise<Decided> {
  const { controlId, conversation, operationId, executeReply } = context;
  const id = operationId ? `id ${operationId}` : controlId && `control ${controlId} ${fingerprintOf(answer)}`;
  return once(tx, id, async () => {
    const turn = controlId
      ? await takeOver(tx, Number(controlId))
      : await openForHost(tx, conversation ?? SELF, answer, maxTokens);
    const { bubbles, refused } = await commitForHost(tx, turn, answer, executeReply);
    return {
      decisionId: String(turn.id),
      deliveryIds: bubbles.map(deliveryIdOf),
      refused: refused as Decided["refused"],
    };
  });
}

/** Without `executeReply`, the host will write and deliver the words itself. */
async function commitForHost(tx: Tx, turn: Turn, answer: unknown, executeReply: boolean): Promise<Committed> {
  const waiting = shownOf(turn).page.map(({ speaker }) => speaker);
  const hasPending = waiting.length > 0;
  const conversation = await getConversation(tx, turn.conversation);
  const decision = withCleanWords(schemaFor(tx, turn), namesIn(tx, conversation)).safeParse(answer).data;
  if (!decision)
    throw new UserError(
      t("这不是一个决定。", "That is not a decision."),
      hasPending
        ? t("有消息待处理时，它需要 say 或 replyPlan。", "With messages pending it needs say or replyPlan.")
        : null,
    );

  const isLeftToHost = !executeReply && decision.replyPlan.action === "reply";
  const replyPlan: Decision["replyPlan"] = { action: hasPending ? "wait" : "listen" };
  const carriedOut = isLeftToHost ? { ...decision, replyPlan, say: [] } : decision;
  const committed = await commitDecision(tx, conversation, turn, carriedOut, { isHosts: true });
  if (isLeftToHost) {
    await updateTurn(tx, turn.id, { decision: JSON.stringify(decision) });
    await updateSchedule(tx, conversation, { wait: undefined });
    if (hasPending) await holdForHost(tx, conversation, waiting);
  }
  await requestJob(tx, "decide", conversation);
  return committed;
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
  await revokeLease(tx, "decide", turn.conversation);
  return turn;
}

/** A decision about replying replaces the turn under way and all unsent words. One of plans alone leaves both be. */
async function openForHost(tx: Tx, id: string, answer: unknown, maxTokens: number): Promise<Turn> {
  const attempts = JSON.stringify(NO_ATTEMPTS);
  let conversation = await knownConversation(tx, id);
  const decision = decisionSchema.safeParse(answer).data;
  if (!isChat(conversation) || !decision) {
    const kind = turnKindOf(tx, conversation, { speakers: [], triggers: [] });
    return insertTurn(tx, {
      conversation: id,
      kind,
      state: "calling",
      startedAt: tx.now,
      through: 0,
      attempts,
      cues: "[]",
      ...storeShown(undefined),
    });
  }
  const earlier = await currentTurn(tx, conversation);
  if (earlier) await abandonTurn(tx, earlier);
  conversation = await getConversation(tx, id);
  const unsent = (await pendingBubbles(tx, id)).filter(({ turn }) => turn !== null);
  await cancelUnsaid(tx, conversation, unsent, TEXTS.newerDecision);
  const built = await preview(tx, conversation, maxTokens);
  // With nothing pending, a turn that still lacks its words needs a trigger to go on.
  const lacksWords =
    built.input.speakers.length === 0 && decision.say.length === 0 && decision.replyPlan.action === "reply";
  const triggers: Trigger[] = lacksWords ? [{ kind: "visit", at: tx.now }] : [];
  return openTurn(tx, conversation, { ...built.input, triggers }, built, { state: "calling", attempts });
}
