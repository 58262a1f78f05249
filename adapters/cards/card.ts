import { readFileSync, statSync } from "node:fs";
import { z } from "zod";
import { t, UserError } from "../../src/base/index.js";
import { MAX_LORE_ENTRIES } from "../../src/ports/index.js";
import { cardInZip, zipIn } from "./charx.js";
import { toSpecFields } from "./dialects.js";
import { entrySchema } from "./entry.js";
import { failsAs, fieldsOf, flag, number, or, text, wrongField } from "./fields.js";
import { MAX_ARCHIVE_MIB, MAX_CARD_MIB, MAX_FILE_MIB, MIB } from "./limits.js";
import { cardInPng, isPng } from "./png.js";

const bookSchema = z.preprocess(
  (book) => (Array.isArray(book) ? { entries: book } : book),
  z.object({
    scan_depth: or(number, 4),
    token_budget: or(number, 0),
    recursive_scanning: or(flag, false),
    extensions: z.object({ risu_fullWordMatching: or(flag, false) }).nullish(),
    // SillyTavern's own files keep them in an object, by number.
    entries: z.preprocess(
      (entries) => (typeof entries === "object" ? Object.values(entries ?? {}) : entries),
      or(z.array(entrySchema).max(MAX_LORE_ENTRIES, failsAs("tooManyEntries")), []),
    ),
  }),
);

const cardSchema = z.object({
  name: text,
  nickname: text,
  character_version: text,
  description: text,
  personality: text,
  scenario: text,
  system_prompt: text,
  post_history_instructions: text,
  character_note: text,
  mes_example: text,
  character_book: bookSchema.prefault({}),
  /** The name of a lorebook that SillyTavern keeps in a file of its own. */
  world: text.catch(""),
  hasGreetings: z.boolean(),
});

export type Book = z.output<typeof bookSchema>;

export interface Card extends z.output<typeof cardSchema> {
  /** The names of the fields, and of the archive's files, that are not read. */
  unread: string[];
  unreadFiles: string[];
}

export interface CardFile {
  card: Card;
  /** As the file held it, with every field that is not read. */
  json: string;
}

/** Reads a card from JSON, PNG or a zip. A refusal's text goes on from "…, because". */
export function readCard(file: string): CardFile {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new UserError(t("没有这个文件。", "there is no such file."));
  const limit = /\.(charx|zip|jpe?g)$/i.test(file) ? MAX_ARCHIVE_MIB : MAX_FILE_MIB;
  if (stats.size > limit * MIB)
    throw new UserError(
      t(`它超过了 ${limit} MiB。请把角色卡导出为 JSON。`, `it is over ${limit} MiB. Export the card as JSON.`),
    );
  return cardIn(readFileSync(file));
}

/** As `readCard`, for bytes whose size the caller has bounded. */
export function cardIn(bytes: Buffer): CardFile {
  const zip = zipIn(bytes);
  const { held, others } = zip ? cardInZip(zip) : { held: isPng(bytes) ? cardInPng(bytes) : bytes, others: [] };
  const { json, value } = parseJson(held, held !== bytes);
  return { json, card: { ...toCard(value), unreadFiles: others } };
}

function parseJson(bytes: Uint8Array, isWrapped: boolean): { json: string; value: unknown } {
  try {
    const json = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return { json, value: JSON.parse(json) };
  } catch (error) {
    if (isWrapped)
      throw new UserError(
        t(
          "里面的角色卡不是 UTF-8 编码的 JSON。请重新导出。",
          "the card inside it is not JSON in UTF-8. Export it again.",
        ),
      );
    if (error instanceof SyntaxError)
      throw new UserError(t(`它不是有效的 JSON：${error.message}`, `it is not valid JSON: ${error.message}`));
    throw new UserError(
      t(
        "它不是 PNG，不是 UTF-8 编码的 JSON，也不是 .charx。如果是 WebP 或 JPEG，请把角色卡导出为 PNG 或 JSON。如果是文本，请在记事本里选“另存为”，编码选 UTF-8。",
        "it is neither a PNG nor JSON in UTF-8, nor a .charx. If it is a WebP or JPEG, export the card as PNG or JSON. If it is text, in Notepad choose Save As, and UTF-8 under Encoding.",
      ),
    );
  }
}

function toCard(value: unknown): Omit<Card, "unreadFiles"> {
  const outer = fieldsOf(value);
  if (outer.spec === "lorebook_v3" || Object.hasOwn(outer, "entries"))
    throw new UserError(
      t(
        "它是世界书，不是角色卡。请把它绑定到一个角色上，再导出那个角色。",
        "it is a lorebook, and no character card. Attach it to a character, and export that.",
      ),
    );
  if (outer.spec != null && outer.spec !== "chara_card_v2" && outer.spec !== "chara_card_v3")
    throw new UserError(
      t(
        "它的 spec 既不是 chara_card_v2，也不是 chara_card_v3。",
        "its spec is neither chara_card_v2 nor chara_card_v3.",
      ),
    );
  const { fields, unread } = toSpecFields(outer);
  if (!["description", "personality", "first_mes", "mes_example", "character_book"].some((key) => key in fields))
    throw new UserError(
      t(
        "它是 JSON，但不是角色卡：里面没有描述、性格或对话。",
        "it is JSON, but no character card: it has no description, personality or dialogue.",
      ),
    );
  const { data, error } = cardSchema.safeParse(fields);
  if (!data) throw new UserError(wrongField(error));
  const { entries } = data.character_book;
  const texts = [data, ...entries].flatMap(Object.values).flat();
  if (Buffer.byteLength(texts.filter((each) => typeof each === "string").join("")) > MAX_CARD_MIB * MIB)
    throw new UserError(t(`角色卡的文字超过了 ${MAX_CARD_MIB} MiB。`, `its card is over ${MAX_CARD_MIB} MiB of text.`));
  return { ...data, unread };
}
