import { estimateTokens, quoteShort } from "../base/quoting.js";
import { characterIn } from "../chat/character.js";
import type { Attention } from "../chat/life.js";
import { triggerOf } from "../chat/schedule.js";
import type { Glimpse } from "../life/summary.js";
import type { Settings } from "../ports/settings.js";
import { remindersOf, spanOf, type TurnState } from "../prompt/reminders.js";
import {
  characterSection,
  clockSection,
  joinSections,
  section,
  toMessages,
  toolsSection,
  wordingFor,
} from "../prompt/sections.js";
import { NAME_LENGTH } from "../prompt/transcript.js";
import type { Wording } from "../prompt/wording.js";
import type { Prompt } from "./compose.js";

export interface SelfPromptData {
  now: number;
  state: TurnState;
  glimpses: Glimpse[];
  attention: Attention | null;
  snapshot: readonly string[];
}

const MAX_PEOPLE = 5;

/** A self turn's prompt: counts and names, and no conversation's text. Null if it cannot fit. */
export function composeSelf(
  { now, state, glimpses, attention, snapshot }: SelfPromptData,
  settings: Pick<Settings, "persona" | "cast" | "turn">,
  maxTokens: number,
): Prompt | null {
  const { persona } = settings;
  const character = characterIn({ settings, now }, null);
  const wording = wordingFor(persona);
  const { headings } = wording;
  const system = joinSections(
    wording.selfRules(character.name, state.fields),
    characterSection(character, wording, maxTokens),
    toolsSection(state.tools, wording),
  );
  const reminders = remindersOf(state, now, undefined, wording, persona.timezone);
  if (settings.turn.tempo === "human" && triggerOf(state.triggers, "bedtime")) reminders.push(wording.remind.goodNight);
  if (attention) reminders.push(wording.remind.attention(JSON.stringify(attention)));
  const rest = joinSections(
    section(headings.memory, snapshot),
    section(headings.reminders, reminders),
    clockSection(now, persona),
  );

  let room = maxTokens - estimateTokens(`${system}${rest}\n\n# ${headings.chats}\n`) - 2;
  if (room < 0) return null;
  const lines = glimpses.map((glimpse) => lineOf(glimpse, now, wording));
  const fitting = lines.filter((line) => {
    room -= estimateTokens(`${line}\n`);
    return room >= 0;
  });
  return { ...toMessages(system, joinSections(section(headings.chats, fitting), rest)), history: [], page: [] };
}

function lineOf(
  { id, kind, title, addressedAt, pending, unanswered, mayVisit }: Glimpse,
  now: number,
  wording: Wording,
): string {
  const { glimpse } = wording;
  const people = pending
    .slice(0, MAX_PEOPLE)
    .map(({ speaker, name, count }) => `${speaker} ${quoteShort(name, NAME_LENGTH)} ×${count}`);
  const total = pending.reduce((sum, { count }) => sum + count, 0);
  const facts = [
    glimpse.addressed(spanOf(now - addressedAt, wording)),
    total > 0 && glimpse.pending(total, kind === "private" ? [] : people),
    unanswered > 0 && glimpse.unanswered(unanswered),
    !mayVisit && glimpse.barred,
  ];
  return `${id}${title ? ` ${quoteShort(title, NAME_LENGTH)}` : ""}: ${facts.filter(Boolean).join("; ")}`;
}
