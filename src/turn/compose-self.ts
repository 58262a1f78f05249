import { characterIn } from "../character/character.js";
import type { Attention } from "../life/attention.js";
import type { Glimpse } from "../life/summary.js";
import { estimateTokens } from "../model/tokens.js";
import type { Settings } from "../settings.js";
import type { Prompt } from "./compose.js";
import { quoteShort } from "./quoting.js";
import { remindersOf, type Situation, spanOf } from "./reminders.js";
import {
  characterSection,
  clockSection,
  joinSections,
  section,
  toMessages,
  toolsSection,
  wordingFor,
} from "./sections.js";
import { NAME_LENGTH } from "./transcript.js";
import type { Wording } from "./wording.js";

export interface SelfScene {
  now: number;
  situation: Situation;
  glimpses: Glimpse[];
  attention: Attention | null;
  snapshot: readonly string[];
}

const MAX_PEOPLE = 5;

/** A self turn's prompt: counts and names, and no conversation's text. Null if it cannot fit. */
export function composeSelf(
  { now, situation, glimpses, attention, snapshot }: SelfScene,
  settings: Pick<Settings, "persona" | "cast">,
  maxTokens: number,
): Prompt | null {
  const { persona } = settings;
  const character = characterIn({ settings, now }, null);
  const wording = wordingFor(persona);
  const { headings } = wording;
  const system = joinSections(
    wording.selfRules(character.name, situation.fields),
    characterSection(character, wording, maxTokens),
    toolsSection(situation.tools, wording),
  );
  const reminders = remindersOf(situation, now, undefined, wording, persona.timezone);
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
