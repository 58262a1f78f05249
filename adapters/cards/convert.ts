import { type Definition, type Lore, MAX_NAME_LENGTH } from "../../src/character/definition.js";
import { Refusal } from "../../src/refusal.js";
import { prefixOf, quoteShort } from "../../src/turn/quoting.js";
import type { Card, Entry } from "./card.js";
import { expand } from "./macros.js";

const PASSAGES = ["description", "personality", "scenario", "system_prompt", "post_history_instructions"] as const;
/** SillyTavern sets `use_regex` on every entry, so only a key's own form tells that it is a pattern. */
const PATTERN = /^\/.+\/[a-z]*$/s;
const DECORATORS = /^(?:@@.*(?:\r?\n|$))+/;

export interface Conversion {
  definition: Definition;
  /** All that the card asks for and will not get. */
  notes: string[];
}

function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}

function toLore(entry: Entry, read: (text: string) => string, patterns: Set<string>): Lore {
  const plain = (keys: string[]): string[] => {
    for (const key of keys) if (PATTERN.test(key)) patterns.add(key);
    return keys.filter((key) => !PATTERN.test(key)).flatMap((key) => read(key) || []);
  };
  const second = entry.selective ? entry.secondary_keys.filter((key) => key.trim()) : [];
  const [keys, alsoKeys] = [plain(entry.keys), plain(second)];
  return {
    title: entry.name || entry.comment,
    text: read(entry.content.trimStart().replace(DECORATORS, "")),
    always: entry.constant,
    // A condition that cannot be tested must not count as met.
    keys: second.length > 0 && alsoKeys.length === 0 ? [] : keys,
    alsoKeys,
    matchCase: entry.case_sensitive,
    priority: entry.priority ?? entry.insertion_order,
  };
}

function some(items: Set<string>): string {
  const shown = [...items].slice(0, 5).map((item) => quoteShort(item, 40));
  return shown.join(", ") + (items.size > shown.length ? ` and ${items.size - shown.length} more` : "");
}

/** `user` stands for whoever is talking, as a group has many. `name` replaces the card's own. */
export function toDefinition(card: Card, options: { user: string; name?: string }): Conversion {
  const full = oneLine(options.name ?? (card.nickname.trim() || card.name));
  if (!full) throw new Refusal("its card has no name. Give it one with --name.");
  const name = prefixOf(full, MAX_NAME_LENGTH).trim();
  const formal = oneLine(card.name);
  const [unknown, patterns] = [new Set<string>(), new Set<string>()];
  const read = (text: string): string => expand(text, { char: name, user: options.user }, unknown);

  const book = card.character_book;
  const entries = book?.entries ?? [];
  const enabled = entries.filter((entry) => entry.enabled).sort((a, b) => a.insertion_order - b.insertion_order);
  const definition: Definition = {
    schemaVersion: 1,
    version: oneLine(card.character_version) || "1",
    name,
    aliases: !options.name && formal && formal !== name && formal.length <= MAX_NAME_LENGTH ? [formal] : [],
    instructions: "",
    background: {
      passages: PASSAGES.map((title) => ({ title, text: read(card[title]) })).filter(({ text }) => text),
      examples: card.mes_example.split(/<start>/i).flatMap((block) => read(block) || []),
      lore: enabled.map((entry) => toLore(entry, read, patterns)).filter(({ text }) => text),
      scanDepth: Math.min(Math.max(Math.round(book?.scan_depth ?? 4), 0), 100),
    },
  };
  const notes = [
    name !== full && `The name is shortened to ${MAX_NAME_LENGTH} characters. Choose another with --name.`,
    card.first_mes && "Greetings are not used: the persona chooses its own first words.",
    enabled.length < entries.length && `Lore entries that the card disables: ${entries.length - enabled.length}.`,
    book?.recursive_scanning && "Lore is called up by the talk alone, and not by other lore.",
    patterns.size > 0 && `Lore keys that are patterns are not run: ${some(patterns)}.`,
    unknown.size > 0 && `Unknown macros stay as they are written: ${some(unknown)}.`,
  ];
  return { definition, notes: notes.flatMap((note) => note || []) };
}
