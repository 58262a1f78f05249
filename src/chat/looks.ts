import { HOUR } from "../base/clock.js";
import type { SpeakerId } from "../base/segment.js";
import type { Settings } from "../ports/settings.js";
import type { Tx } from "../store/transaction.js";
import { type Conversation, updateConversation } from "./conversations.js";
import { scheduleOf, type Trigger, triggerOf, updateSchedule } from "./schedule.js";
import { liveCallsPerHour } from "./turn-caps.js";

// What a conversation remembers of its turns, for the next unasked one to go by.

export interface Looks {
  /** The newest message that each of its latest turns was shown, oldest first. */
  through: number[];
  /** When the last of them began. */
  at: number;
  /** Turns in a row that it took to hear whether it had been answered. */
  followed: number;
  /** When the allowance of unasked turns will be full again. */
  fullAt: number;
}

/** More than `hasLookedEnough` ever counts at the default chattiness, and enough for most others. */
const KEPT = 20;

export function looksOf(conversation: Conversation): Looks {
  return scheduleOf(conversation).looks ?? { through: [], at: 0, followed: 0, fullAt: 0 };
}

/** A live room gives up to half of its calls to joining in, evenly spread. Any other chat can save up an hour's worth. */
function allowanceIn(settings: Settings, conversation: Conversation): { size: number; refillMs: number } {
  if (conversation.kind === "live")
    return { size: 1, refillMs: Math.round((2 * HOUR) / liveCallsPerHour(settings, conversation)) };
  const size = settings.turn.unaskedPerHour;
  return { size, refillMs: Math.floor(HOUR / Math.max(size, 1)) };
}

/** The share of its allowance that a conversation has left, or 0 if that is less than a turn. */
export function allowanceLeft({ now, settings }: Tx, conversation: Conversation): number {
  const { size, refillMs } = allowanceIn(settings, conversation);
  const left = size - Math.max(looksOf(conversation).fullAt - now, 0) / refillMs;
  return left < 1 ? 0 : left / size;
}

/** A group forgets, so it gets over being ignored there, by one time for each hour without a turn. */
export function timesIgnored(conversation: Conversation, now: number): number {
  const { at } = looksOf(conversation);
  const hours = conversation.kind === "group" && at > 0 ? Math.floor((now - at) / HOUR) : 0;
  return Math.max(conversation.unanswered - Math.max(hours, 0), 0);
}

/** Whether a turn was opened to hear an answer to the persona's own line. */
export function isListening(triggers: readonly Trigger[]): boolean {
  return triggerOf(triggers, "chatter")?.why === "reply";
}

/** Who, besides those with pending messages, a turn counts against. */
export function causersOf(triggers: readonly Trigger[]): SpeakerId[] {
  return triggers.flatMap((it) => ((it.kind === "poke" || it.kind === "chatter") && it.speaker) || []);
}

/** Notes a new turn, which was shown messages up to `through`. One that only chatter or a poke opened uses allowance. */
export async function noteLook(
  tx: Tx,
  conversation: Conversation,
  { speakers, triggers }: { speakers: readonly SpeakerId[]; triggers: readonly Trigger[] },
  through: number,
): Promise<void> {
  const isUnasked = speakers.length === 0 && triggers.some(({ kind }) => kind === "chatter" || kind === "poke");
  if (!isUnasked && conversation.kind !== "group" && conversation.kind !== "live") return;
  const before = looksOf(conversation);
  const { refillMs } = allowanceIn(tx.settings, conversation);
  const isFree = !isUnasked || isListening(triggers);
  if (isUnasked) await updateConversation(tx, conversation, { unanswered: timesIgnored(conversation, tx.now) });
  await updateSchedule(tx, conversation, {
    looks: {
      through: [...before.through, through].slice(-KEPT),
      at: tx.now,
      followed: isListening(triggers) ? before.followed + 1 : 0,
      fullAt: isFree ? before.fullAt : Math.max(before.fullAt, tx.now) + refillMs,
    },
  });
}
