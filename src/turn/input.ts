import { FOREVER } from "../base/clock.js";
import type { SpeakerId } from "../base/segment.js";
import { type ChatConversation, type Conversation, isOwners, updateConversation } from "../chat/conversations.js";
import type { Life } from "../chat/life.js";
import { keptOutUntil } from "../chat/reins.js";
import {
  hasLapsed,
  scheduleOf,
  type Trigger,
  triggerOf,
  updateSchedule,
  type Wait,
  withoutKinds,
} from "../chat/schedule.js";
import { closeTurn, type Turn, triggersOf } from "../chat/turns.js";
import { isAskedBy } from "../hooks/feature.js";
import { barredUntil } from "../outbox/proactive.js";
import { canCarry } from "../outbox/windows.js";
import type { Tx } from "../store/transaction.js";
import { earliest, type Next } from "../store/work.js";
import { sortSpeakers } from "./speakers.js";

/** What a turn is about. */
export interface TurnInput {
  /** The turn that it continues, if any. */
  turn: Turn | undefined;
  /** Whose pending messages it may show, longest waiting first. */
  speakers: SpeakerId[];
  triggers: Trigger[];
}

/** The triggers that a turn under way has taken, and those still on the schedule. Lapsed ones are dropped. */
export async function liveTriggers(
  tx: Tx,
  conversation: Conversation,
  turn: Turn | undefined,
): Promise<{ taken: Trigger[]; ahead: Trigger[] }> {
  const isLive = (trigger: Trigger): boolean => !hasLapsed(trigger, tx.now, tx.settings);
  const ahead = scheduleOf(conversation).triggers?.filter(isLive) ?? [];
  await updateSchedule(tx, conversation, { triggers: ahead });
  return { ahead, taken: turn?.state === "waiting" ? triggersOf(turn).filter(isLive) : [] };
}

/** Makes the input of a turn under way or of a new one, to which a failed turn gives way. */
export async function inputOf(
  tx: Tx,
  conversation: Conversation,
  turn: Turn | undefined,
  speakers: SpeakerId[],
  taken: Trigger[],
  due: Trigger[],
): Promise<TurnInput> {
  if (turn?.state === "failed") await closeTurn(tx, conversation, turn);
  // The note of a timer whose turn failed is still worth seeing.
  const kept = turn?.state === "failed" ? triggersOf(turn).filter(({ kind }) => kind === "check") : taken;
  return {
    turn: turn?.state === "waiting" ? turn : undefined,
    speakers,
    triggers: [...withoutKinds(kept, due), ...due],
  };
}

/** What calls for a turn in a chat now, or else when something next will. */
export async function chatInput(
  tx: Tx,
  conversation: ChatConversation,
  life: Life,
  turn: Turn | undefined,
): Promise<TurnInput | Next> {
  const { now } = tx;
  const { heard, holds } = await sortSpeakers(tx, conversation, life);
  const { taken, ahead } = await liveTriggers(tx, conversation, turn);
  const hasPending = heard.length + holds.length > 0;
  if (heard.length === 0) await updateConversation(tx, conversation, { burstStartedAt: null });
  if (!hasPending) {
    await updateSchedule(tx, conversation, { wait: undefined, held: undefined });
    // A turn that failed on a trigger stays in sight.
    const isSpent =
      turn?.state === "failed"
        ? triggersOf(turn).every(({ kind }) => kind === "waited")
        : taken.every(({ kind }) => kind === "waited");
    if (turn && isSpent) await closeTurn(tx, conversation, turn);
  }
  const current = conversation.turn === null ? undefined : turn;

  const keptOut = keptOutUntil(conversation);
  if (keptOut > now) return { at: keptOut < FOREVER && ahead.length > 0 ? keptOut : null };

  const isAsleep = life.sleptAt !== null || life.waking === 1;
  const ownerSpoke = heard.length > 0 && isOwners(tx.settings, conversation);
  if (isAsleep && !ownerSpoke) {
    const isOwed = hasPending || taken.length > 0 || ahead.some(({ at }) => at <= now);
    return isOwed ? { at: null, waitingFor: "sleep" } : earliest(ahead);
  }

  const { wait } = scheduleOf(conversation);
  const isWaiting = wait !== undefined && stillWaits(wait, now, conversation, heard, ownerSpoke);
  const isBlocked = current?.state === "failed" && conversation.lastAddressed <= current.through;
  if (isWaiting) holds.push({ at: wait.until, waitingFor: "plan" });

  // A visit or a poke that is nearly due comes along, so that nobody is written to twice over.
  // A stranger's next request waits, since this turn is granted the answer to the one in hand alone.
  const isNext = (trigger: Trigger): boolean =>
    isAskedBy(tx, "stranger", [trigger]) && triggerOf(taken, trigger.kind) !== undefined;
  // A look is needless beside a message, and one that is planned for later may yet be called off.
  const comesAlong = ({ kind, at }: Trigger): boolean =>
    kind === "chatter" ? at <= now && heard.length === 0 : at <= now || kind !== "check";
  const due = isAsleep ? [] : ahead.filter((trigger) => comesAlong(trigger) && !isNext(trigger));
  const openers = isAsleep
    ? []
    : [...taken, ...ahead.filter((it) => it.at <= now && comesAlong(it))].filter(({ kind }) => kind !== "waited");
  const bar =
    openers.length > 0 && !isAskedBy(tx, "anyone", openers) ? await barOn(tx, conversation, life, heard, holds) : null;
  if ((heard.length > 0 && !isWaiting && !isBlocked) || (openers.length > 0 && !bar)) {
    const waited: Trigger[] = wait && wait.until <= now ? [{ kind: "waited", at: wait.until }] : [];
    return inputOf(tx, conversation, current, heard, taken, [...due, ...waited]);
  }
  if (isAsleep) holds.push({ at: null, waitingFor: "sleep" });
  return earliest([...(bar ? [bar] : []), ...holds, ...ahead.filter(({ at }) => at > now)]);
}

/** A wait holds only those whom it was made for, so that one person cannot use it to keep a group unanswered. */
function stillWaits(
  wait: Wait,
  now: number,
  { burstStartedAt }: Conversation,
  heard: SpeakerId[],
  ownerSpoke: boolean,
): boolean {
  const hasNews = burstStartedAt !== null && (ownerSpoke || wait.recheckOn.includes("new_message"));
  return wait.until > now && !hasNews && heard.every((speaker) => wait.speakers.includes(speaker));
}

/** What keeps triggers from opening a turn. */
async function barOn(
  tx: Tx,
  conversation: ChatConversation,
  life: Life,
  heard: SpeakerId[],
  holds: Next[],
): Promise<Next | null> {
  const until = barredUntil(tx, life, conversation);
  if (until > 0) return { at: until === FOREVER ? null : until, waitingFor: "quiet" };
  if (!(await canCarry(tx, conversation))) return { at: null, waitingFor: "quiet" };
  // To write first to someone whose own messages are held would be to talk past them.
  return conversation.kind === "private" && heard.length === 0 && holds.length > 0 ? { at: null } : null;
}
