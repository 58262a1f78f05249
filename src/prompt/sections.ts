import { dateOf, localTime, timeOf, weekdayOf } from "../base/local-time.js";
import { estimateTokens, quote, quoteShort } from "../base/quoting.js";
import type { Conversation } from "../chat/conversations.js";
import type { Character } from "../ports/character.js";
import type { PromptMessage } from "../ports/model.js";
import type { Settings } from "../ports/settings.js";
import { budgetFor, fitWithin, marked, shownOf } from "./character-budget.js";
import { NAME_LENGTH } from "./transcript.js";
import { en, type Wording, zh } from "./wording.js";

export function wordingFor({ language }: Settings["persona"]): Wording {
  return { zh, en }[language];
}

/** Empty if it has no lines. */
export function section(heading: string, lines: readonly string[]): string {
  const body = lines.filter(Boolean).join("\n");
  return body && `# ${heading}\n${body}`;
}

export function joinSections(...sections: string[]): string {
  return sections.filter(Boolean).join("\n\n");
}

/** The same at every turn. A definition may be a stranger's, so its text is marked as data. */
export function characterSection(character: Character, wording: Wording, maxTokens: number): string {
  const { id, instructions, address, background } = character;
  const { headings, character: words } = wording;
  const addressing = address ? words.address(quote(address)) : "";
  if (id === null) return section(headings.character, [instructions, addressing]);
  const {
    passages = [],
    lore = [],
    examples = [],
  } = background ? fitWithin(background, budgetFor(character, maxTokens).stable) : {};
  return section(headings.character, [
    words.marked,
    markedBlocks([instructions, ...passages.map(shownOf), ...lore.map(({ text }) => text)]),
    addressing,
    examples.length > 0 ? words.examples : "",
    markedBlocks(examples),
  ]);
}

export function markedBlocks(texts: readonly string[]): string {
  return texts.map(marked).filter(Boolean).join("\n\n");
}

export function toolsSection(tools: readonly string[], { headings, howToUseTools }: Wording): string {
  return section(headings.tools, tools.length > 0 ? [howToUseTools, ...tools] : []);
}

export function clockSection(now: number, persona: Settings["persona"]): string {
  const { headings, weekdays } = wordingFor(persona);
  const local = localTime(now, persona.timezone);
  return section(headings.clock, [`${dateOf(local)} ${weekdays[weekdayOf(local)]} ${timeOf(local)}`]);
}

/** One leading system message is the layout that every provider takes. */
export function toMessages(system: string, user: string): { messages: PromptMessage[]; tokens: number } {
  const messages: PromptMessage[] = [
    { role: "system", content: system },
    { role: "user", content: user },
  ];
  return { messages, tokens: estimateTokens(system) + estimateTokens(user) };
}

const TITLE_LENGTH = 80;

export function placeLine(place: Pick<Conversation, "kind" | "title" | "selfName">, wording: Wording): string {
  if (place.kind === "private") return wording.privateChat;
  const label = (text: string | null, length = NAME_LENGTH): string | null => (text ? quoteShort(text, length) : null);
  if (place.kind === "comments") return wording.comments(label(place.title, TITLE_LENGTH));
  if (place.kind === "live") return wording.live(label(place.title));
  return wording.group(label(place.title), label(place.selfName));
}
