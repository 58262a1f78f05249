import { MINUTE, SECOND } from "../base/clock.js";
import { isEvent, isMedia, type Segment, type SpeakerId, subjectOf, textOf } from "../base/segment.js";
import { isOpen, says } from "./addressing.js";
import type { Looks } from "./looks.js";

// When a member of a group would look up, though nobody has called them. All of it is pure, and costs no call.

export type LookReason =
  "reply" | "partner" | "each" | "newcomer" | "chain" | "interest" | "question" | "lone" | "lively";

export interface Look {
  why: LookReason;
  at: number;
  /** The line that drew it. */
  message: number;
}

export interface TalkLine {
  id: number;
  at: number;
  speaker: SpeakerId;
  isOwn: boolean;
  segments: readonly Segment[];
  /** As `aimOf` gives it. */
  to: readonly SpeakerId[];
}

export interface Talk {
  /** The line that has just come, and those before it, oldest first. */
  line: TalkLine;
  earlier: readonly TalkLine[];
  /** The look that is already planned. */
  planned: Look | undefined;
  chattiness: number;
  interests: readonly string[];
  /** Times in a row that it joined in and nothing came of it. */
  ignored: number;
  looks: Looks;
  /** The least time until any look. */
  noticeMs: number;
  /** How much of the hourly allowance is left, from 0 to 1. Below one turn's worth it is 0. */
  allowance: number;
}

/** How many lines `earlier` should hold. */
export const EARSHOT = 40;

const LISTENING = { ms: 90 * SECOND, lines: 5, turns: 3 };
const LONG_QUIET_MS = 30 * MINUTE;
/** A subject that it has just looked at is no news. */
const REST_MS = 3 * MINUTE;

interface Cue {
  why: LookReason;
  /** Times `chattiness`, the chance that it looks. So at the default of 1/8, a weight of 8 is a certainty. */
  weight: number;
  /** The least and the most time until it looks. */
  afterSeconds: [number, number];
  holds(talk: Talk): boolean;
}

/** The first that holds is the reason. */
const CUES: readonly Cue[] = [
  { why: "newcomer", weight: 16, afterSeconds: [5, 20], holds: ({ line }) => isMedia(line.segments[0], "joined") },
  { why: "chain", weight: 16, afterSeconds: [0, 0], holds: (talk) => isOpen(talk.line) && isThirdInChain(talk) },
  { why: "partner", weight: 16, afterSeconds: [0, 0], holds: isFromPartner },
  { why: "interest", weight: 8, afterSeconds: [0, 0], holds: (talk) => mayJoinIn(talk) && isOfInterest(talk) },
  { why: "question", weight: 8, afterSeconds: [45, 65], holds: (talk) => mayJoinIn(talk) && isQuestion(talk.line) },
  { why: "lone", weight: 8, afterSeconds: [30, 50], holds: (talk) => mayJoinIn(talk) && endsQuiet(talk) },
  { why: "lively", weight: 1, afterSeconds: [0, 0], holds: (talk) => mayJoinIn(talk) && isLively(talk) },
];

/** Look now, look in a while, or with undefined not at all. It is asked at each line, and replaces what was planned. */
export function whenToLook(talk: Talk): Look | undefined {
  const planned = talk.planned && !isTakenUp(talk.planned, talk) ? talk.planned : undefined;
  const drawn = drawnBy(talk);
  return drawn && (!planned || drawn.at < planned.at) ? drawn : planned;
}

function drawnBy(talk: Talk): Look | undefined {
  const { line, chattiness, ignored, allowance } = talk;
  const now = { at: line.at + talk.noticeMs, message: line.id };
  if (luckOf(line) < 32 * chattiness && mayBeReply(talk)) return { why: "reply", ...now };
  if (allowance === 0) return undefined;
  if (chattiness === 1) return { why: "each", ...now };
  const eagerness = chattiness / 2 ** Math.min(ignored, 4);
  const cue = CUES.find(({ weight, holds }) => luckOf(line) < weight * eagerness && holds(talk));
  if (!cue) return undefined;
  const [least, most] = cue.afterSeconds;
  const at = line.at + Math.round((least + (most - least) * luckOf(line)) * SECOND);
  return { why: cue.why, ...now, at: Math.max(at, now.at) };
}

/** From 0 to 1, and spread evenly over any run of lines, since it steps by the golden ratio. */
function luckOf({ id }: TalkLine): number {
  return (id * 0.618_033_988_75) % 1;
}

function spoken({ earlier }: Talk): TalkLine[] {
  return earlier.filter(({ segments }) => !isEvent(segments));
}

function mayBeReply(talk: Talk): boolean {
  const { line, looks } = talk;
  const own = spoken(talk)
    .slice(-LISTENING.lines)
    .findLast(({ isOwn }) => isOwn);
  if (!own || line.at - own.at > LISTENING.ms) return false;
  return isOpenToIt(talk) && looks.followed < LISTENING.turns && !hasLookedEnough(talk, 1 / 6);
}

/** A line is not for it if its writer was just addressed by someone else, or only repeats the last. */
function isOpenToIt(talk: Talk): boolean {
  const { line } = talk;
  const last = spoken(talk).at(-1);
  if (last && !last.isOwn && last.to.includes(line.speaker)) return false;
  const text = textOf(line.segments).trim();
  return isOpen(line) && (text === "" || text !== textOf(last?.segments ?? []).trim());
}

/** Whether the one whom it last answered has come back, after a pause, with a question. */
function isFromPartner(talk: Talk): boolean {
  const { line } = talk;
  const lines = spoken(talk);
  const at = lines.findLastIndex(({ isOwn }) => isOwn);
  const pauseMs = line.at - (lines[at]?.at ?? 0);
  if (at < lines.length - LISTENING.lines || pauseMs <= LISTENING.ms || pauseMs > LONG_QUIET_MS) return false;
  const partner = lines.slice(0, at).findLast(({ isOwn }) => !isOwn)?.speaker;
  return line.speaker === partner && isOpenToIt(talk) && ASKS.test(textOf(line.segments));
}

function mayJoinIn(talk: Talk): boolean {
  return isOpen(talk.line) && !hasWrittenEnough(talk) && !hasLookedEnough(talk, 1 / 10);
}

/** Whether it has spoken three times in a quarter of an hour, and more often than the others have on average. */
function hasWrittenEnough(talk: Talk): boolean {
  const recent = spoken(talk).filter(({ at }) => talk.line.at - at < 15 * MINUTE);
  const runs = recent.filter(({ speaker }, at) => speaker !== recent[at - 1]?.speaker);
  const others = [...runs.filter(({ isOwn }) => !isOwn), talk.line];
  const own = runs.filter(({ isOwn }) => isOwn).length;
  return own >= 3 && own > others.length / new Set(others.map(({ speaker }) => speaker)).size;
}

/** Bounds the cost of a busy group: whether its turns, asked for or not, have reached this share of others' lines. */
function hasLookedEnough(talk: Talk, share: number): boolean {
  const recent = spoken(talk).filter(({ isOwn, at }) => !isOwn && talk.line.at - at < 15 * MINUTE);
  const turns = talk.looks.through.filter((id) => id >= (recent[0]?.id ?? 0)).length;
  return recent.length >= 15 && turns >= recent.length * share * Math.max(1, 8 * talk.chattiness);
}

/** One look for each chain, and none for one that it has joined. */
function isThirdInChain(talk: Talk): boolean {
  const text = textOf(talk.line.segments).trim();
  const same = spoken(talk)
    .slice(-8)
    .filter(({ segments }) => text !== "" && textOf(segments).trim() === text);
  return !same.some(({ isOwn }) => isOwn) && same.length === 2 && same.some((it) => it.speaker !== talk.line.speaker);
}

function isOfInterest({ line, interests, looks }: Talk): boolean {
  const text = subjectOf(line.segments).toLowerCase();
  return line.at - looks.at >= REST_MS && interests.some((word) => says(text, word.toLowerCase()));
}

const ASKS = /[?？]|[吗么嘛不没]\P{L}*$|有没有|有人知道|有谁|谁知道|请问|求助|求推荐|怎么办|咋办|为什么|为啥/u;
/** In a group, a question to "you" is for whoever spoke last. */
const TO_ONE = /[你您](?!们)/;

function isQuestion({ segments }: TalkLine): boolean {
  const text = textOf(segments).replace(/https?:\S+/g, "");
  return ASKS.test(text) && !TO_ONE.test(text) && (text.match(/\p{L}/gu)?.length ?? 0) >= 4;
}

function endsQuiet(talk: Talk): boolean {
  const last = spoken(talk).at(-1);
  return last !== undefined && talk.line.at - last.at >= LONG_QUIET_MS;
}

/** The weakest reason, so it leaves half of the allowance to the others. */
function isLively(talk: Talk): boolean {
  const { line, looks, chattiness, allowance } = talk;
  const isNew = ({ id, at }: TalkLine): boolean => id > (looks.through.at(-1) ?? 0) && line.at - at < 5 * MINUTE;
  const lines = [...talk.earlier.filter((it) => !it.isOwn && isOpen(it) && isNew(it)), line];
  const isShared = lines.some(({ speaker }) => speaker !== line.speaker);
  return allowance > 1 / 2 && isShared && lines.length >= Math.min(1 / chattiness, EARSHOT / 2);
}

/** Whether the new line answers the one that the persona was going to, so that it need not. */
function isTakenUp({ why, message }: Look, { line, earlier }: Talk): boolean {
  const asker = earlier.find(({ id }) => id === message)?.speaker;
  if ((why !== "question" && why !== "lone") || asker === undefined || line.speaker === asker) return false;
  return isOpen(line) || line.to.includes(asker);
}
