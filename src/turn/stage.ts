import { type Conversation, isChat, isOwners } from "../inbox/conversations.js";
import type { SpeakerId } from "../inbox/segment.js";
import { attentionOf } from "../life/attention.js";
import type { Life } from "../life/life.js";
import { glimpses } from "../life/summary.js";
import type { TurnKind } from "../model/port.js";
import { agendaOf, cueOf } from "../plans/agenda.js";
import type { Tx } from "../store/transaction.js";
import { compose, type Prompt, type Scene } from "./compose.js";
import { composeSelf } from "./compose-self.js";
import type { Decision } from "./decision.js";
import { needsCleanSlate } from "./moderation.js";
import type { Occasion } from "./occasion.js";
import type { Situation } from "./reminders.js";
import { readScene } from "./scene.js";
import { NOTHING_SHOWN, type Shown } from "./turns.js";
import type { Task } from "./wording/wording.js";

/** A prompt, and what to remember of it. */
export interface Staged {
  prompt: Prompt;
  shown: Shown;
  /** Where the history now begins, if it was trimmed. */
  historyStart: Partial<Pick<Conversation, "historyFromAt" | "historyFromId">>;
}

/** Only an owner's private chat has an owner's authority, and only while nobody else speaks in it. */
export function turnKindOf({ settings }: Tx, conversation: Conversation, speakers: readonly SpeakerId[]): TurnKind {
  if (!isChat(conversation)) return "self";
  return isOwners(settings, conversation) && speakers.every((speaker) => speaker === conversation.speaker)
    ? "owner"
    : "visitor";
}

/** Reads and composes what a turn is shown, and changes nothing. Null if it cannot fit `maxTokens`. */
export async function stage(
  tx: Tx,
  conversation: Conversation,
  life: Life,
  occasion: Occasion,
  task: Task,
  maxTokens: number,
): Promise<Staged | null> {
  const agenda = agendaOf(conversation);
  const check = cueOf(agenda.cues, "check");
  const draft: Decision | null = JSON.parse(occasion.turn?.decision ?? "null");
  const situation: Situation = {
    kind: turnKindOf(tx, conversation, occasion.speakers),
    task,
    cues: occasion.cues,
    check: check && check.at > tx.now ? check : null,
    refused: agenda.refused ?? [],
    unanswered: conversation.unanswered,
    isAsleep: life.sleptAt !== null,
    wokeAt: life.wokeAt,
    intent: draft?.replyPlan.reason ?? null,
  };
  if (!isChat(conversation)) {
    const scene = { now: tx.now, situation, glimpses: await glimpses(tx), attention: attentionOf(life, tx.now) };
    const prompt = composeSelf(scene, tx.settings, maxTokens);
    return prompt && { prompt, shown: { ...NOTHING_SHOWN, at: tx.now }, historyStart: {} };
  }
  const scene = await readScene(tx, conversation, occasion.speakers, situation);
  const prompt = compose(scene, tx.settings, maxTokens);
  return prompt && { prompt, shown: shownBy(prompt, scene), historyStart: historyStart(conversation, scene, prompt) };
}

function shownBy({ page, history }: Prompt, { now, undelivered }: Scene): Shown {
  return {
    at: now,
    page: page.map(({ said: { id, speaker, at }, rest }) => ({ message: id, speaker, at, rest })),
    history: history.map(({ said }) => said.id),
    undelivered: undelivered.map(({ id, state }) => ({ id, state })),
  };
}

function historyStart(conversation: Conversation, scene: Scene, { history }: Prompt): Staged["historyStart"] {
  if (needsCleanSlate(conversation)) return { historyFromAt: scene.now, historyFromId: 0 };
  const first = history[0]?.said;
  return first && history.length < scene.history.length ? { historyFromAt: first.at, historyFromId: first.id } : {};
}
