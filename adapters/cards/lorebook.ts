import { t } from "../../src/base/index.js";
import type { Condition, Lore } from "../../src/ports/index.js";
import type { Book } from "./card.js";
import { type Entry, PATTERN } from "./entry.js";
import type { Notes } from "./notes.js";

/** Gives a card's text as the prompt will have it. `where` names it in a note. */
export type Read = (text: string, where: string) => string;

/** `selectiveLogic`, by SillyTavern's numbers and by its names for them. */
const LOGIC = new Map<string, Condition["said"]>([
  ["", "any"],
  ["0", "any"],
  ["and_any", "any"],
  ["1", "notAll"],
  ["not_all", "notAll"],
  ["2", "none"],
  ["not_any", "none"],
  ["3", "all"],
  ["and_all", "all"],
]);

/** RisuAI writes the same conditions as decorators. */
const KEY_DECORATORS = new Map<string, Condition["said"]>([
  ["additional_keys", "any"],
  ["exclude_keys", "none"],
  ["exclude_keys_all", "notAll"],
]);

const DECORATORS = /^(?:@@.*(?:\r?\n|$)\s*)+/;
const CHOICE_OF_WORDS = /^(?:\((?:\?:)?([^\\^$.*+?()[\]{}]+)\)|([^\\^$.*+?()[\]{}]+))$/;
const LIKE_A_LIST_OR_PATTERN = /[,，、|*\\]/;

interface Decorated extends Entry {
  conditions: Condition[];
}

/** Takes the `@@` lines off an entry's text, and sets the rules that they stand for. */
function undecorate(entry: Entry): Decorated {
  const content = entry.content.trimStart();
  const head = DECORATORS.exec(content)?.[0] ?? "";
  const plain: Decorated = { ...entry, content: content.slice(head.length), conditions: [] };
  const unfollowed = [...entry.unfollowed];
  let isForced = false;
  let wasFollowed = false;
  for (const [, fallback, name = "", value = ""] of head.matchAll(/^\s*@@(@?)(\S*)(.*)/gm)) {
    if (fallback && wasFollowed) continue;
    const said = KEY_DECORATORS.get(name);
    wasFollowed = true;
    if (said) plain.conditions.push({ said, keys: value.split(",") });
    else if (name === "activate") isForced = true;
    else if (name === "dont_activate") plain.disable = true;
    else if (name === "match_full_word" || name === "match_partial_word")
      plain.match_whole_words = name === "match_full_word";
    else if (name === "probability" && /^\s*\d+(\.\d+)?\s*$/.test(value))
      Object.assign(plain, { probability: Number(value), useProbability: true });
    else {
      unfollowed.push(`@@${name}`);
      wasFollowed = false;
    }
  }
  return { ...plain, unfollowed, ...(isForced && { constant: true, disable: entry.disable, conditions: [] }) };
}

/** The words of a pattern such as `/猫|狗/`, which need no pattern to be found. */
function wordsOfPattern(key: string, { case_sensitive, match_whole_words }: Entry): string[] | undefined {
  const [, body = "", flags = ""] = PATTERN.exec(key) ?? [];
  const [, grouped, bare] = CHOICE_OF_WORDS.exec(body) ?? [];
  const words = (grouped ?? bare)?.split("|");
  const isAlike = !/[\w\p{Cased}]/u.test(body) || (flags.includes("i") !== case_sensitive && !match_whole_words);
  return isAlike && words?.every((word) => word && word === word.trim()) ? words : undefined;
}

/** Undefined if it cannot be tested, since it must not then count as met. */
function testable({ said, keys }: Condition, entry: Entry, read: Read, notes: Notes): Condition | undefined {
  let hasLost = false;
  const words = keys.flatMap((written) => {
    const key = read(written, entry.name);
    if (!PATTERN.test(key)) {
      if (LIKE_A_LIST_OR_PATTERN.test(key))
        notes.add(
          t("这些世界书关键词要一字不差地完整出现才会触发", "Lore keys that must be said whole, exactly as written"),
          key,
        );
      return key || [];
    }
    const choice = said === "any" || said === "none" ? wordsOfPattern(key, entry) : undefined;
    if (!choice) notes.add(t("这些世界书关键词是正则表达式，不会运行", "Lore keys that are patterns are not run"), key);
    hasLost ||= !choice;
    return choice ?? [];
  });
  // With some of its keys, these two are still met only where they would be with all.
  const isSound = !hasLost || (words.length > 0 && (said === "any" || said === "notAll"));
  return isSound ? { said, keys: words } : undefined;
}

function toLore(entry: Decorated, read: Read, notes: Notes): Lore | undefined {
  const label = entry.name || entry.keys[0] || entry.content;
  const text = read(entry.content, label);
  if (!text) return undefined;
  for (const rule of entry.unfollowed)
    notes.add(t(`世界书规则 ${rule} 不会生效`, `The lore rule ${rule} is not followed`), label);

  const test = (condition: Condition): Condition | undefined => testable(condition, entry, read, notes);
  const keys = test({ said: "any", keys: entry.keys })?.keys ?? [];
  const hasSecond = entry.selective && !entry.constant && entry.secondary_keys.some((key) => key.trim());
  const said = LOGIC.get(entry.selectiveLogic.toLowerCase());
  const second = hasSecond ? said && test({ said, keys: entry.secondary_keys }) : { said: "any" as const, keys: [] };
  const all = [second, ...entry.conditions.map(test)];
  const isTestable = !all.includes(undefined) && !entry.needsRecursion;
  if (!isTestable)
    notes.add(
      t("这些世界书条目的条件无法判断，已略去", "Lore that is left out, as its condition cannot be tested"),
      label,
    );

  const alsoKeys = second?.said === "any" ? second.keys : [];
  const conditions = all.slice(second?.said === "any" ? 1 : 0).flatMap((each) => (each?.keys.length ? each : []));
  return {
    title: entry.name,
    text,
    always: isTestable && entry.constant,
    keys: isTestable ? keys : [],
    alsoKeys,
    matchCase: entry.case_sensitive,
    priority: entry.priority ?? entry.insertion_order,
    ...(conditions.length > 0 && { conditions }),
    ...(entry.match_whole_words && { wholeWords: true }),
    ...(entry.useProbability && entry.probability < 100 && { chance: Math.max(entry.probability, 0) }),
  };
}

export function loreOf(book: Book, read: Read, notes: Notes): Lore[] {
  const wholeWords = book.extensions?.risu_fullWordMatching;
  const enabled = book.entries
    .map((entry) => undecorate({ ...entry, match_whole_words: entry.match_whole_words ?? wholeWords }))
    .filter((entry) => entry.enabled && !entry.disable)
    .sort((a, b) => a.insertion_order - b.insertion_order);
  const disabled = book.entries.length - enabled.length;
  if (disabled > 0)
    notes.add(t(`角色卡停用的世界书条目数：${disabled}`, `Lore entries that the card disables: ${disabled}`));
  if (book.recursive_scanning)
    notes.add(
      t("世界书条目只由对话触发，不会被其他条目触发", "Lore is called up by the talk alone, and not by other lore"),
    );
  if (book.token_budget > 0)
    notes.add(
      t(
        "世界书自带的 token 预算不生效，改为占用提示词的一定比例",
        "The lorebook's own token budget gives way to a share of the prompt",
      ),
    );
  return enabled.flatMap((entry) => toLore(entry, read, notes) ?? []);
}
