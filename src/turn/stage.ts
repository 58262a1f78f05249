import { type Conversation, isChat, isOwners } from "../inbox/conversations.js";
import { type SpeakerId, wordsOf } from "../inbox/segment.js";
import { attentionOf } from "../life/attention.js";
import type { Life } from "../life/life.js";
import { glimpses } from "../life/summary.js";
import { audienceOf } from "../memory/audience.js";
import type { Meaning } from "../memory/embeddings.js";
import { type Focus, NO_SNAPSHOT, SNAPSHOT_TOKENS, type Snapshot, takeSnapshot } from "../memory/snapshot.js";
import type { TurnKind } from "../model/port.js";
import { agendaOf, cueOf } from "../plans/agenda.js";
import type { Tx } from "../store/transaction.js";
import { compose, type Draft, type Prompt, type Scene } from "./compose.js";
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

export interface Staging {
  task: Task;
  maxTokens: number;
  /** That of the pending messages, if embeddings are on. */
  meaning: Meaning | null;
}

/** Reads and composes what a turn is shown, and changes nothing. Null if it cannot fit `maxTokens`. */
export async function stage(
  tx: Tx,
  conversation: Conversation,
  life: Life,
  occasion: Occasion,
  { task, maxTokens, meaning }: Staging,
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
  const note = cueOf(occasion.cues, "check")?.note ?? "";
  if (!isChat(conversation)) {
    const focus = { text: note, speakers: [], inSight: null, meaning: null };
    const snapshot = await takeSnapshot(tx, conversation, life, focus, Math.min(SNAPSHOT_TOKENS, maxTokens / 5));
    const scene = {
      now: tx.now,
      situation,
      snapshot: snapshot.lines,
      glimpses: await glimpses(tx),
      attention: attentionOf(life, tx.now),
    };
    const prompt = composeSelf(scene, tx.settings, maxTokens);
    return prompt && { prompt, shown: { ...NOTHING_SHOWN, at: tx.now, records: snapshot.records }, historyStart: {} };
  }
  const scene = await readScene(tx, conversation, occasion.speakers, situation);
  const composed = compose(scene, tx.settings, maxTokens);
  if (!composed) return null;
  const focus = await focusOf(tx, conversation, scene, composed, note, meaning);
  const snapshot = needsCleanSlate(conversation)
    ? NO_SNAPSHOT
    : await takeSnapshot(tx, conversation, life, focus, composed.snapshotTokens);
  const prompt = composed.finish(snapshot.lines);
  return { prompt, shown: shownBy(prompt, scene, snapshot), historyStart: historyStart(conversation, scene, prompt) };
}

/** Recall goes by the pending messages, or with none by the note or the latest talk. */
async function focusOf(
  tx: Tx,
  conversation: Conversation,
  scene: Scene,
  { history, page }: Draft,
  note: string,
  meaning: Meaning | null,
): Promise<Focus> {
  const lines = (page.length > 0 ? page : history.slice(-4)).filter(({ said }) => !said.withheld && !said.own);
  const inSight = new Set([...history, ...page].map(({ said }) => said.id));
  const holdsAll = conversation.historyFromAt === 0 && history.length === scene.history.length;
  const hasOtherChats = conversation.speaker !== null && (await audienceOf(tx, conversation)).conversations.length > 1;
  return {
    text: [note, ...lines.map(({ said }) => wordsOf(said.segments))].join("\n"),
    speakers: [...new Set(lines.map(({ said }) => said.speaker))],
    inSight: holdsAll && !hasOtherChats ? null : inSight,
    meaning,
  };
}

function shownBy(
  { page, history }: Prompt,
  { now, undelivered }: Scene,
  { records, messages, waiting }: Snapshot,
): Shown {
  return {
    at: now,
    page: page.map(({ said: { id, speaker, at, readTo }, rest }) => ({ message: id, speaker, at, from: readTo, rest })),
    history: history.map(({ said }) => said.id),
    undelivered: undelivered.map(({ id, state }) => ({ id, state })),
    records,
    recalled: messages,
    waiting,
  };
}

function historyStart(conversation: Conversation, scene: Scene, { history }: Prompt): Staged["historyStart"] {
  if (needsCleanSlate(conversation)) return { historyFromAt: scene.now, historyFromId: 0 };
  const first = history[0]?.said;
  return first && history.length < scene.history.length ? { historyFromAt: first.at, historyFromId: first.id } : {};
}
