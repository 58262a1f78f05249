import { type SelectQueryBuilder, sql } from "kysely";
import { HOUR } from "../base/clock.js";
import { defineTexts, isText, type Text, t, UserError } from "../base/text.js";
import {
  type ChatConversation,
  type Conversation,
  getConversation,
  hears,
  isChat,
  limitsOf,
} from "../chat/conversations.js";
import type { Words } from "../chat/decision.js";
import { findMessage } from "../chat/messages.js";
import { isOnTrial } from "../chat/reins.js";
import { emit } from "../hooks/feature.js";
import type { Settings } from "../ports/settings.js";
import { raiseAlert } from "../store/alerts.js";
import type { Tables } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { answersOf, type Bubble, isOwnNotice, moveBubble, readableOf, trailOf, wordsToCopy } from "./bubbles.js";
import { enqueue, frameOf } from "./enqueue.js";
import { fitWords } from "./fit.js";
import { isForOwner } from "./reins.js";
import { chooseOpening, type Opening, openingOf } from "./windows.js";

// A draft is a reply that trial or the filter holds. Its bubbles are cancelled, so nothing but the operator's copy can go out.

const TEXTS = defineTexts("draft", {
  trial: t("试运行中，已留作草稿", "held as a draft, since the chat is on trial"),
  filter: t("含有过滤词，已留作草稿", "held as a draft by the word filter"),
  checked: (check: Text) => t(`被${check.zh}拦下，已留作草稿`, `held as a draft by ${check}`),
  noticeOnTrial: t("试运行中，不回答命令", "commands get no answer on trial"),
  noticeFiltered: t("含有过滤词", "the word filter caught it"),
  sent: (copy?: number) => t(`你发出了这份草稿，新的是消息 ${copy}`, `the operator sent this draft, as bubble ${copy}`),
  dropped: t("你丢弃了这份草稿", "the operator dropped this draft"),
  caught: (id: number) => t(`过滤词拦下了一条回复，它是草稿 ${id}。`, `The word filter held a reply, as draft ${id}.`),
  caughtBy: (check: Text, id: number) =>
    t(`${check.zh}拦下了一条回复，它是草稿 ${id}。`, `A reply was held as draft ${id}, by ${check}.`),
  caughtFix: t(
    '请在控制台的“草稿”里查看，或运行 "drafts"，再修改后发出或丢弃。',
    'Read it under Drafts in the console, or with "drafts". Then edit and send it, or drop it.',
  ),
});

export interface Draft {
  id: number;
  conversation: string;
  heldBy: NonNullable<Bubble["heldBy"]>;
  turn: number | null;
  createdAt: number;
  /** A line for each bubble. */
  text: string;
  bubbles: Bubble[];
}

type Worded = Pick<Words | Bubble, "text" | "sticker" | "act">;

/** The name of a sticker or an act is not sent. */
function textsOf(words: readonly Worded[]): string[] {
  return words.flatMap(({ text, sticker, act }) => (sticker || act ? [] : text));
}

/** The word by which the filter catches these bubbles. */
export function caughtIn({ wordFilter }: Settings, words: readonly Worded[]): string | null {
  return wordFilter?.find(textsOf(words)) ?? null;
}

/** Holds the whole of the reply that `bubble` begins, if trial or the filter says so. It is asked before each is submitted. */
export async function holdBack(
  tx: Tx,
  conversation: ChatConversation,
  bubble: Bubble,
  open: readonly Bubble[],
): Promise<boolean> {
  const { settings } = tx;
  if (isForOwner(settings, conversation, bubble)) return false;
  const reply = replyOf(bubble, open);
  const isFiltered = bubble.ordered !== "confirmed" && caughtIn(settings, reply) !== null;
  const check = isFiltered || bubble.ordered || isOwnNotice(bubble) ? null : checkAgainst(tx, conversation, reply);
  const isCaught = isFiltered || check !== null;
  const answers = reply.flatMap(answersOf);
  const isBacklog = answers.length > 0 && answers.every(({ message }) => message <= conversation.trialThrough);
  if (!isCaught && (bubble.ordered || !(isBacklog || isOnTrial(settings, conversation)))) return false;
  const heldBy = isCaught ? "filter" : "trial";
  if (isOwnNotice(bubble)) {
    const why = isCaught ? TEXTS.noticeFiltered : TEXTS.noticeOnTrial;
    for (const part of reply) await moveBubble(tx, part, "cancelled", why, { open: 0 });
    return true;
  }
  // They are closed, or the persona would be told that it had typed them.
  const why = check ? TEXTS.checked(check) : TEXTS[heldBy];
  for (const part of reply) await moveBubble(tx, part, "cancelled", why, { open: 0, draft: bubble.id, heldBy });
  const problem = check ? TEXTS.caughtBy(check, bubble.id) : TEXTS.caught(bubble.id);
  if (isCaught && !bubble.ordered)
    await raiseAlert(tx, { cause: "filter:caught", problem, fix: TEXTS.caughtFix }, tx.now + HOUR);
  await emit(tx, "drafted", null);
  return true;
}

/** The name of the first feature's check that catches this reply. */
function checkAgainst({ features }: Tx, conversation: ChatConversation, reply: readonly Bubble[]): Text | null {
  for (const { catches } of features)
    for (const text of catches ? textsOf(reply) : []) {
      const check = catches?.(conversation, text);
      if (check) return check;
    }
  return null;
}

/** Why a draft waits, if a feature's check held it and not the word filter. */
export function whyChecked({ bubbles: [first] }: Pick<Draft, "bubbles">): Text | null {
  const why = first && trailOf(first).at(-1)?.why;
  return why?.code === TEXTS.checked.code ? why : null;
}

/** What is still pending of one turn's acts and words, or of one run of parts. */
function replyOf(first: Bubble, open: readonly Bubble[]): Bubble[] {
  const pending = open.filter(({ id, state }) => id >= first.id && state === "pending");
  const end = pending.findIndex(
    ({ id, part, turn }) => id > first.id && part === 0 && (turn === null || turn !== first.turn),
  );
  return end < 0 ? pending : pending.slice(0, end);
}

/** A draft lapses when a message would be too old to answer. */
export function draftLifeMs({ turn }: Settings): number {
  return Math.round(turn.maxAgeHours * HOUR);
}

export type DraftState = "waiting" | "sent" | "dropped" | "lapsed";

/** Null for a bubble that was never part of a draft. */
export function draftStateOf({ now, settings }: Pick<Tx, "now" | "settings">, bubble: Bubble): DraftState | null {
  if (bubble.draft === null) return null;
  if (bubble.heldBy !== null && bubble.createdAt > now - draftLifeMs(settings)) return "waiting";
  const why = trailOf(bubble).at(-1)?.why ?? null;
  return isText(why, TEXTS.sent()) ? "sent" : isText(why, TEXTS.dropped) ? "dropped" : "lapsed";
}

export function waitingBubbles({
  db,
  now,
  settings,
}: Pick<Tx, "db" | "now" | "settings">): SelectQueryBuilder<Tables, "bubbles", object> {
  const held = db.selectFrom("bubbles").where("heldBy", "is not", sql.lit(null));
  return held.where("createdAt", ">", now - draftLifeMs(settings));
}

/** Those that wait, oldest first, or the one with this id. */
export async function waitingDrafts(moment: Pick<Tx, "db" | "now" | "settings">, only?: number): Promise<Draft[]> {
  const rows = await waitingBubbles(moment)
    .selectAll()
    .$if(only !== undefined, (query) => query.where("draft", "=", only as number))
    .orderBy("draft")
    .orderBy("id")
    .execute();
  const drafts = new Map<number | null, Draft>();
  for (const bubble of rows) {
    const { id, conversation, heldBy, turn, createdAt } = bubble;
    const draft = drafts.get(bubble.draft) ?? {
      id,
      conversation,
      heldBy: heldBy ?? "trial",
      turn,
      createdAt,
      text: "",
      bubbles: [],
    };
    draft.bubbles.push(bubble);
    drafts.set(bubble.draft, { ...draft, text: draft.bubbles.map(readableOf).join("\n") });
  }
  return [...drafts.values()];
}

/** Takes lapsed drafts out of the index of those that wait. */
export async function closeLapsedDrafts({ db, now, settings }: Tx): Promise<void> {
  const held = db.updateTable("bubbles").set({ heldBy: null }).where("heldBy", "is not", sql.lit(null));
  await held.where("createdAt", "<=", now - draftLifeMs(settings)).execute();
}

async function waitingDraft(tx: Tx, id: number): Promise<Draft> {
  const [draft] = await waitingDrafts(tx, id);
  if (draft) return draft;
  throw new UserError(
    t(
      `没有等着的草稿 ${id}：它可能已经发出、丢弃或过期了。`,
      `No draft ${id} is waiting. It may have been sent or dropped, or have lapsed.`,
    ),
  );
}

export async function dropDraft(tx: Tx, id: number): Promise<void> {
  for (const bubble of (await waitingDraft(tx, id)).bubbles)
    await moveBubble(tx, bubble, "cancelled", TEXTS.dropped, { heldBy: null });
}

/** Sends a draft, or `text` in its place, and ends its wait in the same transaction, so that it goes once at most. */
export async function sendDraft(
  tx: Tx,
  id: number,
  { text, isConfirmed }: { text?: string; isConfirmed?: boolean } = {},
): Promise<Draft> {
  const draft = await waitingDraft(tx, id);
  const conversation = await getConversation(tx, draft.conversation);
  const first = draft.bubbles.find(({ act }) => !act) ?? (draft.bubbles[0] as Bubble);
  const isEdited = text !== undefined && text.trim() !== draft.text;
  const target = first.act
    ? { quotes: null, mentions: [] }
    : { quotes: first.quotes, mentions: JSON.parse(first.mentions) };
  const words = isEdited ? [{ ...target, text, copyOf: first.id }] : draft.bubbles.map(wordsToCopy);
  if (!isConfirmed && caughtIn(tx.settings, words) !== null)
    throw new UserError(
      t(
        `草稿 ${id} 含有过滤词，没有发出。请改掉它，或确认后照发（/force ${id}）。`,
        `Draft ${id} holds a filtered word, and was not sent. Edit that out, or confirm it (/force ${id}).`,
      ),
    );
  const opening = first.through === null ? null : await openingOf(tx, await findMessage(tx, first.through));
  const kind = first.kind === "notice" ? "notice" : "reply";
  const [copy] = await order(tx, conversation, words, { opening, isConfirmed, kind });
  for (const bubble of draft.bubbles) await moveBubble(tx, bubble, "cancelled", TEXTS.sent(copy), { heldBy: null });
  return draft;
}

const MAX_ORDER_LENGTH = 3000;

/** Puts the operator's words or act in the outbox, with a fresh deadline. Returns the bubbles. */
export async function order(
  tx: Tx,
  conversation: Conversation,
  words: Words[],
  {
    opening: given,
    isConfirmed,
    kind = "reply",
  }: { opening?: Opening | null; isConfirmed?: boolean; kind?: Bubble["kind"] } = {},
): Promise<number[]> {
  const { connector } = conversation;
  if (words.some(({ text }) => text.trim() === "" || text.length > MAX_ORDER_LENGTH))
    throw new UserError(
      t(`内容应为 1 到 ${MAX_ORDER_LENGTH} 个字。`, `Give 1 to ${MAX_ORDER_LENGTH} characters to send.`),
    );
  if (!isChat(conversation) || !hears(tx.settings, connector, conversation))
    throw new UserError(t("这个群不在配置允许的范围内。", "The config does not allow that group."));
  const opening = given?.room ? given : await chooseOpening(tx, conversation, [], null);
  if (!opening && limitsOf(conversation).needsWindow)
    throw new UserError(
      t(
        "平台现在不允许在那里发言：回复的时限已过。",
        "The platform takes nothing there now, as its time to reply has passed.",
      ),
    );
  const frame = await frameOf(tx, conversation, opening?.room ?? Infinity);
  const parts = fitWords(words, frame).length;
  if (parts === 0 || parts > frame.maxBubbles)
    throw new UserError(
      t("平台在那里不允许发链接，或不允许发这么长。", "The platform allows no link there, or nothing so long."),
    );
  const ordered = isConfirmed ? "confirmed" : "asked";
  return enqueue(tx, conversation, { kind, turn: null, ordered, words, answers: [], begunAt: 0, opening });
}
