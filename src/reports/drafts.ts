import type { Text } from "../base/text.js";
import { characterIn } from "../chat/character.js";
import { getConversation } from "../chat/conversations.js";
import { hiddenPlaces } from "../chat/erasures.js";
import { findMessage } from "../chat/messages.js";
import { type Trigger, triggerOf } from "../chat/schedule.js";
import { findTurn, shownOf, type Turn, triggersOf } from "../chat/turns.js";
import { answersOf, readableOf } from "../outbox/bubbles.js";
import { caughtIn, type Draft, draftLifeMs, waitingBubbles, waitingDrafts, whyChecked } from "../outbox/drafts.js";
import { decisionOf } from "./explain.js";
import { messageViewer, type ToldMessage } from "./message-view.js";
import type { Titled } from "./owed.js";
import type { Moment } from "./reins.js";
import { addCall, noStats, type Use } from "./stats.js";

/** A draft that waits, with what the operator needs to judge it. */
export interface ToldDraft extends Omit<Draft, "bubbles">, Titled {
  /** Each bubble's text. */
  parts: string[];
  lapsesAt: number;
  /** The word by which the filter catches it now. */
  caught: string | null;
  /** Names the plugin whose check holds it, if one does. */
  checked: Text | null;
  /** The last of the lines that it answers, or else of the talk that it joins, and how many come before those. */
  lines: ToldMessage[];
  earlier: number;
  cues: Trigger[];
  /** The model's own words. */
  reason: string | null;
  uses: Use[];
}

export interface DraftChoice {
  conversation?: string;
  heldBy?: Draft["heldBy"];
}

const MAX_LINES = 5;
const USUAL_LINES = 3;

/** The first bubble of each draft. */
function heads(moment: Moment, { conversation, heldBy }: DraftChoice = {}): ReturnType<typeof waitingBubbles> {
  let query = waitingBubbles(moment).whereRef("id", "=", "draft");
  if (conversation) query = query.where("conversation", "=", conversation);
  return heldBy ? query.where("heldBy", "=", heldBy) : query;
}

/** Those that wait, from the id `from` on. */
export async function countDrafts(moment: Moment, choice: DraftChoice = {}, from = 0): Promise<number> {
  const query = heads(moment, choice).where("draft", ">=", from);
  return (await query.select(({ fn }) => fn.countAll<number>().as("count")).executeTakeFirstOrThrow()).count;
}

export function draftsByChat(moment: Moment): Promise<({ conversation: string; drafts: number } & Titled)[]> {
  const counts = heads(moment)
    .select(({ fn }) => ["conversation", fn.countAll<number>().as("drafts")])
    .groupBy("conversation");
  return moment.db
    .selectFrom(counts.as("counts"))
    .innerJoin("conversations", "conversations.id", "counts.conversation")
    .select(["conversation", "drafts", "title"])
    .orderBy("conversation")
    .execute();
}

/** Newest first, from just below the id `before`. */
export async function draftsBefore(
  moment: Moment,
  choice: DraftChoice,
  before: number,
  limit: number,
): Promise<ToldDraft[]> {
  const page = await heads(moment, choice)
    .select("id")
    .where("draft", "<", before)
    .where("conversation", "not in", ["", ...(await hiddenPlaces(moment))])
    .orderBy("draft", "desc")
    .limit(limit)
    .execute();
  const told: ToldDraft[] = [];
  for (const { id } of page) for (const draft of await waitingDrafts(moment, id)) told.push(await tell(moment, draft));
  return told;
}

async function tell(moment: Moment, { bubbles, ...draft }: Draft): Promise<ToldDraft> {
  const conversation = await getConversation(moment, draft.conversation);
  const turn = draft.turn === null ? undefined : await findTurn(moment, draft.turn);
  const decision = turn && decisionOf(turn);
  const answered = new Set(bubbles.flatMap(answersOf).map(({ message }) => message));
  const ids = answered.size > 0 || !turn ? [...answered] : joinedTalk(turn);
  const viewMessage = await messageViewer(moment, conversation, characterIn(moment, conversation).name);
  const lines: ToldMessage[] = [];
  for (const id of ids.slice(-MAX_LINES)) {
    const message = await findMessage(moment, id);
    if (message) lines.push(await viewMessage(message));
  }
  return {
    ...draft,
    title: conversation.title,
    parts: bubbles.map(readableOf),
    lapsesAt: draft.createdAt + draftLifeMs(moment.settings),
    caught: caughtIn(moment.settings, bubbles),
    checked: whyChecked({ bubbles }),
    lines,
    earlier: ids.length - lines.length,
    cues: turn ? triggersOf(turn) : [],
    reason: decision?.replyPlan.reason ?? decision?.reading ?? null,
    uses: turn ? await usesOf(moment, turn) : [],
  };
}

/** The lines that made it look, or else the last that it was shown. */
function joinedTalk(turn: Turn): number[] {
  const { history } = shownOf(turn);
  const from = triggerOf(triggersOf(turn), "chatter")?.from;
  return from === undefined ? history.slice(-USUAL_LINES) : history.filter((id) => id >= from);
}

async function usesOf({ db }: Moment, { id }: Turn): Promise<Use[]> {
  const stats = noStats();
  for (const call of await db.selectFrom("calls").selectAll().where("turn", "=", id).execute())
    addCall(stats, { ...call, hasUsage: call.usage !== null });
  return stats.uses;
}
