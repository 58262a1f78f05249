import { readFileSync, statSync } from "node:fs";
import { z } from "zod";
import { MAX_LORE_ENTRIES } from "../../src/character/definition.js";
import { Refusal } from "../../src/refusal.js";
import { cardInPng, isPng } from "./png.js";

const MIB = 1024 * 1024;
const MAX_FILE_MIB = 32;
const MAX_CARD_MIB = 2;

/** Editors write null, or nothing, for a field that is not filled in. */
function or<T>(schema: z.ZodType<T>, fallback: T): z.ZodType<T> {
  return schema.nullish().transform((value) => value ?? fallback);
}

const text = or(z.union([z.string(), z.number()], { error: "expected text" }).transform(String), "");
const texts = or(z.array(text), []);
const flag = or(z.boolean(), false);

const entrySchema = z.object({
  name: text,
  comment: text,
  content: text,
  keys: texts,
  secondary_keys: texts,
  enabled: or(z.boolean(), true),
  constant: flag,
  selective: flag,
  case_sensitive: flag,
  insertion_order: or(z.number(), 0),
  priority: z.number().nullish(),
});

const cardSchema = z.object({
  name: text,
  nickname: text,
  character_version: text,
  description: text,
  personality: text,
  scenario: text,
  system_prompt: text,
  post_history_instructions: text,
  first_mes: text,
  mes_example: text,
  character_book: z
    .object({
      scan_depth: z.number().nullish(),
      recursive_scanning: flag,
      entries: or(z.array(entrySchema).max(MAX_LORE_ENTRIES, { error: `has over ${MAX_LORE_ENTRIES} entries` }), []),
    })
    .nullish(),
});

export type Card = z.output<typeof cardSchema>;
export type Entry = z.output<typeof entrySchema>;

export interface CardFile {
  card: Card;
  /** As the file held it, with every field that is not read. */
  json: string;
}

/** Reads a V1, V2 or V3 card from JSON or PNG. A refusal's message goes on from "…, because". */
export function readCard(file: string): CardFile {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Refusal("there is no such file.");
  if (stats.size > MAX_FILE_MIB * MIB) throw new Refusal(`it is over ${MAX_FILE_MIB} MiB. Export the card as JSON.`);
  const bytes = readFileSync(file);
  const held = isPng(bytes) ? cardInPng(bytes) : bytes;
  const { json, value } = parseJson(held, isPng(bytes));
  if (held.length > MAX_CARD_MIB * MIB) throw new Refusal(`its card is over ${MAX_CARD_MIB} MiB of text.`);
  return { json, card: toCard(value) };
}

function parseJson(bytes: Buffer, isFromPng: boolean): { json: string; value: unknown } {
  try {
    const json = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return { json, value: JSON.parse(json) };
  } catch (error) {
    if (isFromPng) throw new Refusal("the card in this PNG is not base64 of JSON. Export it again.");
    if (error instanceof SyntaxError) throw new Refusal(`it is not valid JSON: ${error.message}`);
    throw new Refusal(
      "it is neither a PNG nor JSON in UTF-8. JPEG, WebP and .charx are not read; export the card as PNG or JSON.",
    );
  }
}

function toCard(value: unknown): Card {
  const outer = Object(value);
  if (outer.spec != null && outer.spec !== "chara_card_v2" && outer.spec !== "chara_card_v3")
    throw new Refusal("its spec is neither chara_card_v2 nor chara_card_v3.");
  // V2 and V3 may repeat their fields beside `data`, for readers of V1.
  const fields = { ...outer, ...outer.data };
  if (!["description", "personality", "first_mes", "mes_example", "character_book"].some((key) => key in fields))
    throw new Refusal("it is JSON, but no character card: it has no description, personality or dialogue.");
  const { data, error } = cardSchema.safeParse(fields);
  if (data) return data;
  throw new Refusal(`its field ${error.issues[0]?.path.join(".")} is wrong: ${error.issues[0]?.message}.`);
}
