import { sql } from "kysely";
import { MINUTE, SECOND } from "../base/clock.js";
import { isEvent, isMedia, type SpeakerId } from "../base/segment.js";
import { aimOf } from "../chat/addressing.js";
import { type ChatConversation, type Conversation, updateConversation } from "../chat/conversations.js";
import { interestsAt } from "../chat/interests.js";
import { attends, getLife } from "../chat/life.js";
import { EARSHOT, type Look, type TalkLine, whenToLook } from "../chat/looking.js";
import { allowanceLeft, type Looks, looksOf, timesIgnored } from "../chat/looks.js";
import { isBroken } from "../chat/loop-guard.js";
import { segmentsOf } from "../chat/messages.js";
import { chattinessIn } from "../chat/reins.js";
import {
  addTrigger,
  hasLapsed,
  scheduleOf,
  signalWait,
  type Trigger,
  type Triggers,
  triggerOf,
  updateSchedule,
  withoutKinds,
} from "../chat/schedule.js";
import { noticeMs, timeToNotice } from "../chat/tempo.js";
import { cappedUntil } from "../chat/turn-caps.js";
import { barredUntil } from "../outbox/proactive.js";
import { statement } from "../store/statement.js";
import type { Tx } from "../store/transaction.js";

/** Whether anything but a message to it may open a turn here now. */
async function isFree(tx: Tx, conversation: ChatConversation, speaker: SpeakerId): Promise<boolean> {
  if (scheduleOf(conversation).wait) return false;
  const life = await getLife(tx);
  const isBarred = life.sleptAt !== null || barredUntil(tx, life, conversation) > 0;
  return !isBarred && attends(tx, life, conversation.id, speaker);
}

/** Lets a line that is not addressed to the persona plan a turn, or call off the one that is planned. */
export async function considerLooking(
  tx: Tx,
  conversation: ChatConversation,
  id: number,
  speaker: SpeakerId,
): Promise<void> {
  const { settings } = tx;
  const chattiness = chattinessIn(settings, conversation);
  if (chattiness === 0) return;
  if (conversation.kind === "live") return countChatter(tx, conversation, speaker, chattiness);
  if (settings.turn.unaskedPerHour === 0 || !(await isFree(tx, conversation, speaker))) return;

  const earlier = await recentTalk(tx, conversation);
  const line = earlier.pop();
  if (line?.id !== id) return; // it came late, and the talk has moved on
  const { triggers } = scheduleOf(conversation);
  const standing = triggerOf(triggers, "chatter");
  const planned = standing?.why && !hasLapsed(standing, tx.now, settings) ? (standing as Look) : undefined;
  const looks = looksOf(conversation);
  const look = whenToLook({
    line,
    earlier,
    planned,
    chattiness,
    // One whom the caps hold back is not listened for.
    looks: (await isHeldBack(tx, conversation, speaker)) ? { ...looks, followed: Number.POSITIVE_INFINITY } : looks,
    interests: interestsAt(tx, conversation),
    ignored: timesIgnored(conversation, tx.now),
    noticeMs: Math.max(
      settings.turn.settleMs,
      noticeMs(tx, conversation, earlier.findLast((it) => !isEvent(it.segments))?.at),
    ),
    allowance: allowanceLeft(tx, conversation),
  });
  if (look === planned) return;
  if (!look) return updateSchedule(tx, conversation, { triggers: withoutKinds(triggers, [{ kind: "chatter" }]) });
  await addTrigger(tx, conversation, {
    kind: "chatter",
    ...look,
    from: Math.min(firstNew([...earlier, line], looks), planned?.message ?? id),
    ...(look.why === "reply" && { speaker }),
  });
}

const NEW_LINES = 8;

/** Where the lines begin that no turn has been shown, as far as they are still worth taking up. */
function firstNew(lines: readonly TalkLine[], { through }: Looks): number {
  const newest = lines.at(-1)?.at ?? 0;
  const isNew = ({ id, at, isOwn }: TalkLine): boolean =>
    !isOwn && id > (through.at(-1) ?? 0) && newest - at < 5 * MINUTE;
  const latest = lines.slice(-NEW_LINES);
  return latest[latest.findLastIndex((line) => !isNew(line)) + 1]?.id ?? Number.MAX_SAFE_INTEGER;
}

async function isHeldBack(tx: Tx, conversation: Conversation, speaker: SpeakerId): Promise<boolean> {
  const guard = scheduleOf(conversation).loopGuards?.[speaker];
  return (guard !== undefined && isBroken(guard, tx.now)) || (await cappedUntil(tx, speaker, null)) > tx.now;
}

const latestLines = statement((db, { conversation }: { conversation: string }) =>
  db
    .selectFrom("messages as m")
    .leftJoin("messages as quoted", "quoted.id", "m.quotes")
    .select(["m.id", "m.at", "m.speaker", "m.own", "m.segments", "m.quotes", "quoted.speaker as quotedSpeaker"])
    .where("m.conversation", "=", conversation)
    .where("m.state", "not in", ["recalled", "command"])
    .orderBy("m.at", "desc")
    .orderBy("m.id", "desc")
    .limit(sql.lit(EARSHOT + 1)),
);

async function recentTalk(tx: Tx, { id: conversation }: Conversation): Promise<TalkLine[]> {
  return (await latestLines(tx, { conversation })).reverse().map((row) => {
    const { id, at, speaker, own, quotes, quotedSpeaker } = row;
    const segments = segmentsOf(row);
    const quoted = quotes !== null || isMedia(segments[0], "quote") ? (quotedSpeaker ?? "") : null;
    return { id, at, speaker, isOwn: own === 1, segments, to: aimOf(segments, speaker, quoted) };
  });
}

/** A live room is too fast to follow, so its lines are only counted. Each time that it is ignored doubles the count. */
async function countChatter(
  tx: Tx,
  conversation: ChatConversation,
  speaker: SpeakerId,
  chattiness: number,
): Promise<void> {
  const needed = Math.ceil(1 / chattiness) * 2 ** Math.min(conversation.unanswered, 4);
  await updateConversation(tx, conversation, { chatter: Math.min(conversation.chatter + 1, needed) });
  if (conversation.chatter < needed || !(await mayTrigger(tx, conversation, "chatter", speaker))) return;
  const from = firstNew(await recentTalk(tx, conversation), looksOf(conversation));
  await addTrigger(tx, conversation, { kind: "chatter", why: "lively", from, at: tx.now + tx.settings.turn.settleMs });
}

async function mayTrigger(
  tx: Tx,
  conversation: ChatConversation,
  kind: Trigger["kind"],
  speaker: SpeakerId,
): Promise<boolean> {
  const isPlanned = triggerOf(scheduleOf(conversation).triggers, kind) !== undefined;
  return !isPlanned && allowanceLeft(tx, conversation) > 0 && isFree(tx, conversation, speaker);
}

/** A poke counts as a message for a `wait`, and otherwise may open a turn as chatter does. */
export async function answerPoke(
  tx: Tx,
  conversation: ChatConversation,
  poke: Required<Triggers["poke"]>,
): Promise<void> {
  const { speaker, from } = poke;
  if (scheduleOf(conversation).wait?.speakers.includes(speaker)) return signalWait(tx, conversation, "new_message");
  if ((await cappedUntil(tx, speaker, null)) > tx.now || !(await mayTrigger(tx, conversation, "poke", speaker))) return;
  // People poke twice, or poke and then type.
  const settleMs = Math.min(2 * tx.settings.turn.settleMs, 5 * SECOND);
  const at = tx.now + Math.max(settleMs, await timeToNotice(tx, conversation, from));
  await addTrigger(tx, conversation, { kind: "poke", ...poke, at });
}
