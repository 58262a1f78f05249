import { MINUTE } from "../base/clock.js";
import { isEvent, type SpeakerId } from "../base/segment.js";
import { type CodedText, defineTexts, t } from "../base/text.js";
import { withAnswered } from "../chat/addressing.js";
import { findConnector } from "../chat/connectors.js";
import { type Conversation, limitsOf, requestJob, updateConversation } from "../chat/conversations.js";
import type { Words } from "../chat/decision.js";
import { rankOf } from "../chat/ranks.js";
import { isOnTrial } from "../chat/reins.js";
import { typingFrom, typingMs } from "../chat/tempo.js";
import { RANKS } from "../ports/queue.js";
import type { Settings } from "../ports/settings.js";
import type { Tx } from "../store/transaction.js";
import { type Answered, type Bubble, findBubble, insertBubble, moveBubble } from "./bubbles.js";
import { type Frame, fitWords } from "./fit.js";
import { chooseOpening, type Opening } from "./windows.js";

const TEXTS = defineTexts("bubble", {
  noLinks: t("平台的限制：不能发链接", "the platform allows no links"),
  noMoreReplies: t("平台的限制：不能再回复那条消息", "the platform allows no more replies to that message"),
  tooLong: t("这次回复太长", "the reply is too long"),
});

export interface Reply {
  kind: Bubble["kind"];
  callerId?: string;
  ordered?: NonNullable<Bubble["ordered"]>;
  turn: number | null;
  /** Earlier turns whose words it repeats. */
  retells?: readonly number[];
  words: Words[];
  answers: Answered[];
  /** When the persona began on it. */
  begunAt: number;
  /** In place of the window that would be chosen. */
  opening?: Opening | null;
  /** A ceiling in sends. Words are joined to fit, and what still does not is cancelled. */
  maxBubbles?: number;
  /** Why none of it is to go out. It is cancelled at once, so that the next turn is shown it as unsaid. */
  withheld?: CodedText;
}

/** How long a bubble is worth sending. */
export function freshMs({ outbox }: Settings): number {
  return Math.round(outbox.deadlineMinutes * MINUTE);
}

export async function frameOf(tx: Tx, conversation: Conversation, maxBubbles: number): Promise<Frame> {
  const { maxTextLength, barsLinks = false } = limitsOf(conversation);
  const most = maxTextLength ?? (await findConnector(tx, conversation.connector))?.maxTextLength ?? Infinity;
  return { maxTextLength: most, maxBubbles, barsLinks };
}

/** Puts a reply in the outbox, one row a bubble. Returns their ids. */
export async function enqueue(tx: Tx, conversation: Conversation, reply: Reply): Promise<number[]> {
  if (reply.words.length === 0) return [];
  const { now, settings } = tx;
  const { needsWindow, barsLinks } = limitsOf(conversation);
  const opening =
    reply.opening ?? (await chooseOpening(tx, conversation, reply.answers, reply.words[0]?.quotes ?? null));
  const maxBubbles = Math.min(opening?.room ?? Infinity, reply.maxBubbles ?? Infinity);
  const fitted = fitWords(reply.words, await frameOf(tx, conversation, maxBubbles));
  const isAllLinks = barsLinks && fitted.length === 0;
  const parts = isAllLinks ? reply.words : fitted;
  // With no window where one is needed, it expires at once, and what it answers is dealt with as for any stale reply.
  const closesAt = opening?.closesAt ?? (needsWindow ? now : Infinity);
  // Comments go out slowly and keep well, so one waits its turn for as long as its window lasts.
  const keepsMs = conversation.kind === "comments" && opening ? Infinity : freshMs(settings);
  const whyUnsayable = (part: number): CodedText | undefined => {
    if (isAllLinks) return TEXTS.noLinks;
    if (part >= (opening?.room ?? Infinity)) return TEXTS.noMoreReplies;
    return part >= maxBubbles ? TEXTS.tooLong : undefined;
  };
  const answered = reply.answers.map(({ speaker }) => speaker);
  const rank = reply.ordered ? RANKS.owner : await rankOf(tx, [conversation.speaker, ...answered]);
  const ids: number[] = [];
  let readyAt = settings.pacing && reply.turn !== null ? typingFrom(tx, conversation, reply.begunAt) : reply.begunAt;
  for (const [part, { text, quotes, mentions, sticker, act, voice, emotion, gesture, copyOf }] of parts.entries()) {
    const isTyped =
      settings.pacing && (reply.kind === "reply" || reply.kind === "proactive") && !(act && isEvent([act.line]));
    const typing = isTyped ? typingMs(tx, conversation, act ? "" : text, part === 0) : 0;
    readyAt = Math.max(now, readyAt + typing);
    const id = await insertBubble(tx, {
      conversation: conversation.id,
      kind: reply.kind,
      callerId: reply.callerId ?? null,
      turn: reply.turn,
      copyOf: copyOf ?? null,
      ordered: reply.ordered ?? null,
      rank,
      part,
      text,
      sticker: sticker ?? null,
      act: act ? JSON.stringify(act) : null,
      voice: voice ? 1 : 0,
      emotion: emotion ?? null,
      gesture: gesture ?? null,
      quotes,
      mentions: JSON.stringify(mentions),
      answers: JSON.stringify(reply.answers),
      through: opening?.message ?? null,
      number: opening ? opening.numbered + part + 1 : null,
      createdAt: now,
      typingMs: typing,
      readyAt,
      deadline: Math.min(readyAt + keepsMs, closesAt, act?.until ?? Infinity),
    });
    for (const turn of new Set(reply.retells))
      await tx.db.insertInto("retellings").values({ turn, bubble: id }).execute();
    const why = reply.withheld ?? whyUnsayable(part);
    const unsayable = why && (await findBubble(tx, id));
    if (unsayable) await moveBubble(tx, unsayable, "cancelled", why);
    ids.push(id);
  }
  // On trial they will see no answer to follow up, and a notice begins no talk.
  if (reply.kind !== "notice" && !isOnTrial(settings, conversation)) await noteAnswered(tx, conversation, answered);
  await requestJob(tx, "outbox", conversation, now, rank);
  return ids;
}

export async function enqueueNotice(
  tx: Tx,
  conversation: Conversation,
  text: string,
  retells?: number[],
): Promise<void> {
  await enqueue(tx, conversation, {
    retells,
    kind: "notice",
    turn: null,
    words: [{ text, quotes: null, mentions: [] }],
    answers: [],
    begunAt: tx.now,
  });
}

/** Opens, or renews, the time in which these speakers can follow up without naming the persona. */
export async function noteAnswered(tx: Tx, conversation: Conversation, speakers: SpeakerId[]): Promise<void> {
  if (conversation.kind === "private") return;
  await updateConversation(tx, conversation, { answered: withAnswered(conversation.answered, speakers, tx.now) });
}
