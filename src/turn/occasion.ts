import { FOREVER } from "../clock.js";
import { isAskedBy } from "../hooks/feature.js";
import { type ChatConversation, type Conversation, isOwners, updateConversation } from "../inbox/conversations.js";
import type { SpeakerId } from "../inbox/segment.js";
import type { Life } from "../life/life.js";
import { barredUntil } from "../life/proactive.js";
import { canCarry } from "../outbox/windows.js";
import { agendaOf, type Cue, cueOf, hasLapsed, updateAgenda, type Wait, without } from "../plans/agenda.js";
import type { Tx } from "../store/transaction.js";
import { earliest, type Next } from "../work/rows.js";
import { sortSpeakers } from "./speakers.js";
import { closeTurn, cuesOf, type Turn } from "./turns.js";

/** What a turn is about. */
export interface Occasion {
  /** The turn that it continues, if any. */
  turn: Turn | undefined;
  /** Whose pending messages it may show, longest waiting first. */
  speakers: SpeakerId[];
  cues: Cue[];
}

/** The cues that a turn under way has taken, and those still on the agenda. Lapsed ones are dropped. */
export async function liveCues(
  tx: Tx,
  conversation: Conversation,
  turn: Turn | undefined,
): Promise<{ taken: Cue[]; ahead: Cue[] }> {
  const isLive = (cue: Cue): boolean => !hasLapsed(cue, tx.now, tx.settings);
  const ahead = agendaOf(conversation).cues?.filter(isLive) ?? [];
  await updateAgenda(tx, conversation, { cues: ahead });
  return { ahead, taken: turn?.state === "waiting" ? cuesOf(turn).filter(isLive) : [] };
}

/** Makes an occasion of a turn under way or of a new one, to which a failed turn gives way. */
export async function occasionOf(
  tx: Tx,
  conversation: Conversation,
  turn: Turn | undefined,
  speakers: SpeakerId[],
  taken: Cue[],
  due: Cue[],
): Promise<Occasion> {
  if (turn?.state === "failed") await closeTurn(tx, conversation, turn);
  // The note of a timer whose turn failed is still worth seeing.
  const kept = turn?.state === "failed" ? cuesOf(turn).filter(({ kind }) => kind === "check") : taken;
  return { turn: turn?.state === "waiting" ? turn : undefined, speakers, cues: [...without(kept, due), ...due] };
}

/** What calls for a turn in a chat now, or else when something next will. */
export async function chatOccasion(
  tx: Tx,
  conversation: ChatConversation,
  life: Life,
  turn: Turn | undefined,
): Promise<Occasion | Next> {
  const { now } = tx;
  const { heard, holds } = await sortSpeakers(tx, conversation, life);
  const { taken, ahead } = await liveCues(tx, conversation, turn);
  const hasPending = heard.length + holds.length > 0;
  if (heard.length === 0) await updateConversation(tx, conversation, { burstStartedAt: null });
  if (!hasPending) {
    await updateAgenda(tx, conversation, { wait: undefined, held: undefined });
    // A turn that failed on a cue stays in sight.
    const isSpent =
      turn?.state === "failed"
        ? cuesOf(turn).every(({ kind }) => kind === "waited")
        : taken.every(({ kind }) => kind === "waited");
    if (turn && isSpent) await closeTurn(tx, conversation, turn);
  }
  const current = conversation.turn === null ? undefined : turn;

  const isAsleep = life.sleptAt !== null || life.waking === 1;
  const ownerSpoke = heard.length > 0 && isOwners(tx.settings, conversation);
  if (isAsleep && !ownerSpoke) {
    const isOwed = hasPending || taken.length > 0 || ahead.some(({ at }) => at <= now);
    return isOwed ? { at: null, waitingFor: "sleep" } : earliest(ahead);
  }

  const { wait } = agendaOf(conversation);
  const isWaiting = wait !== undefined && stillWaits(wait, now, conversation, heard, ownerSpoke);
  const isBlocked = current?.state === "failed" && conversation.lastAddressed <= current.through;
  if (isWaiting) holds.push({ at: wait.until, waitingFor: "plan" });

  // A visit or a poke that is nearly due comes along, so that nobody is written to twice over.
  // A stranger's next request waits, since this turn is granted the answer to the one in hand alone.
  const isNext = (cue: Cue): boolean => isAskedBy(tx, "stranger", [cue]) && cueOf(taken, cue.kind) !== undefined;
  const due = isAsleep ? [] : ahead.filter((cue) => (cue.at <= now || cue.kind !== "check") && !isNext(cue));
  const openers = isAsleep
    ? []
    : [...taken, ...ahead.filter(({ at }) => at <= now)].filter(({ kind }) => kind !== "waited");
  const bar =
    openers.length > 0 && !isAskedBy(tx, "anyone", openers) ? await barOn(tx, conversation, life, heard, holds) : null;
  if ((heard.length > 0 && !isWaiting && !isBlocked) || (openers.length > 0 && !bar)) {
    const waited: Cue[] = wait && wait.until <= now ? [{ kind: "waited", at: wait.until }] : [];
    return occasionOf(tx, conversation, current, heard, taken, [...due, ...waited]);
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

/** What keeps cues from opening a turn. */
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
