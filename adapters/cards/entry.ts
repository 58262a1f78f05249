import { z } from "zod";
import { type Fields, fieldsOf, firstOf, flag, isSet, number, or, text } from "./fields.js";

/** SillyTavern's rules that need a turn's past, other lore or other text, and so are not followed. */
const UNFOLLOWED = [
  "sticky",
  "cooldown",
  "delay",
  "group",
  "vectorized",
  "triggers",
  "outlet_name",
  "automation_id",
  "match_persona_description",
  "match_character_description",
  "match_character_personality",
  "match_character_depth_prompt",
  "match_scenario",
  "match_creator_notes",
];

/** SillyTavern sets `use_regex` on every entry, so only a key's own form tells that it is a pattern. */
export const PATTERN = /^\/(.+)\/([a-z]*)$/s;

const keys = z.preprocess(
  (value) => (typeof value === "string" ? (PATTERN.test(value) ? [value] : value.split(/[,，、]/)) : value),
  or(z.array(text), []),
);

/** A card writes `scan_depth` where a world file writes `scanDepth`. */
function fold(name: string): string {
  return name.replaceAll("_", "").toLowerCase();
}

function lookupIn(fields: Fields): (...names: string[]) => unknown {
  const folded = new Map(Object.entries(fields).map(([name, value]) => [fold(name), value]));
  return (...names) => firstOf(...names.map((name) => folded.get(fold(name))));
}

/** Also reads the entries of SillyTavern's world files and Agnai's memory books, which end up in cards as they are. */
function toSpecEntry(entry: Fields): Fields {
  const [own, extension] = [lookupIn(entry), lookupIn(fieldsOf(entry.extensions))];
  const rule = (...names: string[]): unknown => extension(...names) ?? own(...names);
  const { names, tags } = fieldsOf(rule("character_filter"));
  return {
    name: own("name", "comment"),
    content: own("content", "entry"),
    keys: own("keys", "key", "keywords"),
    secondary_keys: own("secondary_keys", "keysecondary"),
    enabled: own("enabled"),
    disable: own("disable"),
    constant: own("constant"),
    selective: own("selective"),
    insertion_order: own("insertion_order", "order", "weight"),
    priority: own("priority"),
    selectiveLogic: rule("selectiveLogic"),
    case_sensitive: rule("case_sensitive"),
    match_whole_words: rule("match_whole_words"),
    probability: rule("probability", "risu_activationPercent"),
    useProbability: rule("useProbability"),
    needsRecursion: isSet(rule("delay_until_recursion")),
    unfollowed: [
      ...UNFOLLOWED.filter((name) => isSet(rule(name))),
      ...(rule("scan_depth") === undefined ? [] : ["scan_depth"]),
      ...(Number(rule("position")) > 1 ? ["position"] : []),
      ...([names, tags].some(isSet) ? ["character_filter"] : []),
    ],
  };
}

export const entrySchema = z.preprocess(
  (entry) => (typeof entry === "object" ? toSpecEntry(fieldsOf(entry)) : entry),
  z.object({
    name: text,
    content: text,
    keys,
    secondary_keys: keys,
    enabled: or(flag, true),
    disable: or(flag, false),
    constant: or(flag, false),
    selective: or(flag, false),
    insertion_order: or(number, 0),
    priority: number.optional(),
    selectiveLogic: text,
    case_sensitive: or(flag, false),
    match_whole_words: flag.optional(),
    probability: or(number, 100),
    useProbability: or(flag, true),
    needsRecursion: z.boolean(),
    unfollowed: z.array(z.string()),
  }),
);

export type Entry = z.output<typeof entrySchema>;
