import { DAY } from "../base/clock.js";
import { type CodedText, readFault } from "../base/text.js";
import { characterIn } from "../chat/character.js";
import { getConversation } from "../chat/conversations.js";
import type { Decision } from "../chat/decision.js";
import { findMessage } from "../chat/messages.js";
import type { Trigger } from "../chat/schedule.js";
import { runsOf, type ToolRun } from "../chat/tool-runs.js";
import { shownOf, type Turn, triggersOf } from "../chat/turns.js";
import { findRecord, type MemoryRecord } from "../memory/records.js";
import type { CallRow } from "../model/calls.js";
import { findPrompt, type KeptPrompt } from "../model/prompts.js";
import { type DraftState, draftStateOf } from "../outbox/drafts.js";
import { messageViewer, type ToldBubble, type ToldMessage, viewBubble } from "./message-view.js";
import type { Moment } from "./reins.js";

/** A turn in one line. */
export interface Outline extends Pick<Turn, "id" | "kind" | "state" | "startedAt"> {
  problem: CodedText | null;
  cues: Trigger[];
  /** Null before it has decided, and once its decision has been forgotten. */
  decision: Decision | null;
  /** What has become of its reply, if that was held as a draft. */
  draft: DraftState | null;
}

export function decisionOf({ decision }: Turn): Decision | null {
  return JSON.parse(decision ?? "null");
}

export async function outlineOf(moment: Moment, turn: Turn): Promise<Outline> {
  const { id, kind, state, startedAt, problem } = readFault(turn);
  const bubbles = moment.db.selectFrom("bubbles").selectAll().where("turn", "=", id);
  const held = await bubbles.where("draft", "is not", null).limit(1).executeTakeFirst();
  const draft = held ? draftStateOf(moment, held) : null;
  return { id, kind, state, startedAt, problem, cues: triggersOf(turn), decision: decisionOf(turn), draft };
}

export interface ExplainedCall extends CallRow {
  /** Or why it is not there. A `dropped` one went early, with something forgotten or to make room. */
  prompt: KeptPrompt | "off" | "expired" | "dropped";
}

/** All that the store knows of why a turn went as it did. What it was shown is that of its last call. */
export interface Explanation extends Outline, Pick<Turn, "conversation" | "endedAt"> {
  /** Only while its problem still stands. */
  fix: CodedText | null;
  pending: ToldMessage[];
  /** How many earlier messages it was shown, as history and by recall. */
  earlier: number;
  /** One that has been forgotten since has only its id. */
  records: (Pick<MemoryRecord, "id"> & Partial<Pick<MemoryRecord, "text" | "title" | "state">>)[];
  tools: Pick<ToolRun, "id" | "name" | "state" | "arguments" | "result">[];
  calls: ExplainedCall[];
  bubbles: ToldBubble[];
}

export async function explainTurn(session: Moment, turn: Turn): Promise<Explanation> {
  const { db, now, settings } = session;
  const { conversation, endedAt, fix } = readFault(turn);
  const shown = shownOf(turn);
  const place = await getConversation(session, conversation);
  const viewMessage = await messageViewer(session, place, characterIn({ now, settings }, place).name);
  const pending: ToldMessage[] = [];
  const onPage = new Set(shown.page.map(({ message }) => message));
  for (const id of onPage) {
    const message = await findMessage(session, id);
    if (message) pending.push(await viewMessage(message));
  }
  const records: Explanation["records"] = [];
  for (const id of new Set(shown.records)) {
    const { text, title, state } = (await findRecord(session, id)) ?? {};
    records.push({ id, text, title, state });
  }
  const { promptDays } = settings.memory;
  const calls: ExplainedCall[] = [];
  for (const call of await db.selectFrom("calls").selectAll().where("turn", "=", turn.id).orderBy("id").execute()) {
    const absence = promptDays === 0 ? "off" : call.startedAt + promptDays * DAY <= now ? "expired" : "dropped";
    calls.push({ ...call, prompt: (await findPrompt(session, call.id)) ?? absence });
  }
  // Bubbles are made as their turn ends, which lets this use the index by time.
  const bubbles = await db
    .selectFrom("bubbles")
    .selectAll()
    .where((eb) => eb.and({ conversation, turn: turn.id, createdAt: endedAt ?? 0 }))
    .orderBy("id")
    .execute();
  return {
    ...(await outlineOf(session, turn)),
    conversation,
    endedAt,
    fix: turn.state === "failed" || turn.state === "waiting" ? fix : null,
    pending,
    records,
    calls,
    earlier: new Set([...shown.history, ...(shown.recalled ?? [])].filter((id) => !onPage.has(id))).size,
    tools: await runsOf(session, turn.id),
    bubbles: bubbles.map((bubble) => viewBubble(session, bubble)),
  };
}
