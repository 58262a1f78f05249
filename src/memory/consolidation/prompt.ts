import { sql } from "kysely";
import { estimateTokens } from "../../base/quoting.js";
import { type Segment, wordsOf } from "../../base/segment.js";
import { writersAudience } from "../../chat/audience.js";
import { characterIn } from "../../chat/character.js";
import { findConnector } from "../../chat/connectors.js";
import { getConversation } from "../../chat/conversations.js";
import { type Message, segmentsOf, updateMessage } from "../../chat/messages.js";
import type { Endpoint, PromptMessage } from "../../ports/model.js";
import { choosePage, MIN_PAGE_TOKENS } from "../../prompt/page.js";
import {
  characterSection,
  clockSection,
  joinSections,
  placeLine,
  section,
  toMessages,
  wordingFor,
} from "../../prompt/sections.js";
import { type Line, type Said, withName } from "../../prompt/transcript.js";
import type { Tx } from "../../store/transaction.js";
import { peopleNamedIn } from "../people.js";
import { type MemoryRecord, unlabelledIn } from "../records.js";
import { search } from "../search.js";
import { isTalk, VisibleMemory } from "../visible.js";
import { dayOf, memoryWordingFor, recordLine } from "../wording.js";
import { type Page, pageOf, type Run } from "./runs.js";

export const MAX_PAGE_TOKENS = 6000;
export const MAX_PAGE_MESSAGES = 200;
const MAX_CONTEXT_TOKENS = 2500;
const MAX_CONTEXT_RECORDS = 200;
export const ADVICE_TOKENS = 400;
/** For the headings, the place, the people named and the request for labels. */
const FRAME_TOKENS = 500;
const MAX_NAMED = 12;
/** Older records that one page is asked to label, and the room in its answer for each, so that it is not cut off. */
const UNLABELLED = { most: 12, outputTokens: 160 };
/** Each line may need a date above it. */
const DATE_TOKENS = 5;

/** The run's next messages, oldest first. What no prompt may hold is passed over for good. */
export async function nextSources(tx: Tx, { conversation, through }: Run): Promise<Message[]> {
  for (;;) {
    const rows = await tx.db
      .selectFrom("messages")
      .selectAll()
      .where("conversation", "=", conversation)
      .where("digest", "=", sql.lit("new"))
      .where("id", "<=", through)
      .orderBy("id")
      .limit(MAX_PAGE_MESSAGES)
      .execute();
    for (const { id } of rows.filter((row) => !isTalk(row))) await updateMessage(tx, id, { digest: "skipped" });
    if (rows.length === 0 || rows.some(isTalk)) return rows.filter(isTalk);
  }
}

export interface PagePrompt {
  messages: PromptMessage[];
  tokens: number;
  page: Page;
}

/** A host's fuller original of a message, by its id. Null if the host no longer has it. */
export type Traces = ReadonlyMap<number, string | null>;

/** The prompt for the page in hand. It holds this one conversation's messages and records. Null if it cannot fit. */
export async function composePage(
  tx: Tx,
  run: Run,
  messages: Message[],
  traces: Traces,
  isAssistant: boolean,
  { maxInputTokens: maxTokens, maxOutputTokens }: Endpoint,
): Promise<PagePrompt | null> {
  const { persona, memory } = tx.settings;
  const wording = memoryWordingFor(persona);
  const page = pageOf(run);
  const conversation = await getConversation(tx, run.conversation);
  // A background is left out, or its fiction could be filed as something that was said.
  const character = { ...characterIn(tx, conversation), background: null };
  const rules = joinSections(
    wording.consolidationRules(character.name),
    characterSection(character, wordingFor(persona), maxTokens),
  );
  const room = maxTokens - estimateTokens(rules) - FRAME_TOKENS - (memory.assistant ? ADVICE_TOKENS : 0);
  if (room < 2 * MIN_PAGE_TOKENS) return null;

  const self = (await findConnector(tx, conversation.connector))?.account ?? null;
  const originalOf = (trace: string | null | undefined): Segment[] => {
    if (trace === null) return [{ kind: "media", media: "other", label: wording.traceMissing }];
    return trace === undefined ? [] : [{ kind: "text", text: trace }];
  };
  const queue = messages.map(
    (message): Said => ({
      ...message,
      readTo: page.from?.message === message.id ? page.from.readTo : 0,
      segments: [...segmentsOf(message), ...originalOf(traces.get(message.id))],
    }),
  );
  const pageRoom = Math.min(MAX_PAGE_TOKENS, Math.floor(0.55 * room));
  const lines = choosePage([queue], { wording: wordingFor(persona), timezone: persona.timezone, self }, pageRoom);
  const dated = withDates(lines, persona.timezone);

  const text = lines.map(({ said }) => wordsOf(said.segments)).join(" ");
  const contextRoom = Math.min(MAX_CONTEXT_TOKENS, room - pageRoom - DATE_TOKENS * (dated.length - lines.length));
  const toLabel = Math.min(UNLABELLED.most, Math.floor(maxOutputTokens / UNLABELLED.outputTokens));
  const context = await readContext(tx, run, text, contextRoom, toLabel);
  const more = context.offered && !isAssistant ? [wording.moreContext(String(context.offered), run.callsLeft - 1)] : [];
  const asks = context.unlabelled.length > 0 && !isAssistant ? [wording.unlabelled(context.unlabelled)] : [];
  const user = joinSections(
    section(wordingFor(persona).headings.place, [placeLine(conversation, wordingFor(persona))]),
    section(wording.headings.known, [...context.lines, ...asks, ...more]),
    section(wording.headings.named, await absentees(tx, run, text, lines)),
    section(wording.headings.advice, page.advice ?? []),
    clockSection(tx.now, persona),
    section(wording.headings.sources, dated),
  );
  const sources = lines.map(({ said, rest }) => ({
    message: said.id,
    speaker: said.speaker,
    own: said.own === 1,
    rest,
  }));
  const records = [...new Set([...(page.records ?? []), ...context.records])];
  return {
    ...toMessages(isAssistant ? wording.assistantRules : rules, user),
    page: { ...page, sources, records, offered: context.offered },
  };
}

/** The accounts of those who are named on the page and do not speak there, so that a record can be about them. */
async function absentees(tx: Tx, { conversation }: Run, text: string, lines: Line[]): Promise<string[]> {
  const visible = await VisibleMemory.open(tx, writersAudience(conversation));
  const named = await peopleNamedIn(tx, visible, conversation, text);
  const absent = named.filter(({ speaker }) => !lines.some(({ said }) => said.speaker === speaker));
  return [...new Set(absent.map(({ speaker, name }) => withName(speaker, name)))].slice(0, MAX_NAMED);
}

/** Lines give no year, and "last winter" needs one. */
function withDates(lines: Line[], timezone: string): string[] {
  const yearOf = (line?: Line): string | undefined => line && dayOf(line.said.at, timezone).slice(0, 4);
  return lines.flatMap((line, at) => [
    ...(yearOf(line) === yearOf(lines[at - 1]) ? [] : [`(${yearOf(line)})`]),
    line.text.replace(/^→ /, ""),
  ]);
}

/** First the observations, what the page touches on and some that lack labels, then the newest. A cursor goes on from there into the past. */
async function readContext(
  tx: Tx,
  run: Run,
  text: string,
  tokens: number,
  toLabel: number,
): Promise<{ lines: string[]; records: number[]; unlabelled: string[]; offered?: number }> {
  const { persona } = tx.settings;
  const { cursor } = pageOf(run);
  const visible = await VisibleMemory.open(tx, writersAudience(run.conversation));
  const hits = cursor ? [] : await search(tx, visible, { text, limit: 20, maxTerms: 64, messages: false });
  const first = cursor
    ? []
    : [...(await visible.newest("observation", 20)), ...hits.flatMap((hit) => ("record" in hit ? hit.record : []))];
  const older = await visible.page(cursor ?? Number.MAX_SAFE_INTEGER, MAX_CONTEXT_RECORDS);

  const context = { lines: [] as string[], records: [] as number[] };
  let room = tokens;
  const add = (record: MemoryRecord, spare: number): boolean => {
    if (context.records.includes(record.id)) return true;
    const line = recordLine(
      record,
      memoryWordingFor(persona),
      persona.timezone,
      Math.min(300, Math.max(20, Math.floor(tokens / 4))),
    );
    if (room - estimateTokens(`${line}\n`) < spare) return false;
    room -= estimateTokens(`${line}\n`);
    context.lines.push(line);
    context.records.push(record.id);
    return true;
  };
  for (const record of first) add(record, tokens / 3);
  const lacking = cursor ? [] : await unlabelledIn(tx, run.conversation, toLabel);
  const unlabelled = lacking.filter((record) => add(record, tokens / 6)).map(({ id }) => `r${id}`);
  const left = older.find((record) => !add(record, 0)) ?? older[MAX_CONTEXT_RECORDS - 1];
  return { ...context, unlabelled, offered: left?.id };
}
