import { existsSync, rmSync } from "node:fs";
import { z } from "zod";
import { cardIn } from "../../../adapters/cards/card.js";
import { MAX_FILE_MIB } from "../../../adapters/cards/limits.js";
import { notesSchema } from "../../../config/bindings.js";
import {
  definitionFile,
  definitionIds,
  definitionsInUse,
  readDefinition,
  readOverrides,
} from "../../../config/character-files.js";
import type { Edit } from "../../../config/edit.js";
import { parseSource, readSource } from "../../../config/load.js";
import { ConfigError } from "../../../config/problem.js";
import type { Config } from "../../../config/schema.js";
import { prefixOf, type Text, t, UserError } from "../../../src/base/index.js";
import { characterIn, layersIn } from "../../../src/chat/index.js";
import { characterIdSchema, type Definition } from "../../../src/ports/index.js";
import { placeNameOf } from "../../../src/reports/index.js";
import { type Converted, cardFile, convertCard, keepCard } from "../../home/cards.js";
import { fitReport } from "../../home/fit-report.js";
import { type Context, momentOf } from "../context.js";
import { action, nothing, read } from "../route.js";
import { fileContent, upload } from "../upload.js";
import { saveAndCheck } from "./setup/saving.js";

const SHOWN = { length: 2000, lore: 100 };

/** A connector's id or a conversation's. Empty is everywhere. */
const place = z.string().max(500);
const cardSchema = z.object({
  file: z.string().max(255),
  content: fileContent,
  name: z.string().trim().max(200).optional(),
});

interface Outline {
  name: string;
  passages: { title: string; text: string }[];
  examples: number;
  lore: { count: number; titles: string[] };
}

/** A definition may be megabytes long. */
function outlineOf({ name, instructions, background }: Definition): Outline {
  const { passages = [], examples = [], lore = [] } = background ?? {};
  return {
    name,
    passages: [...(instructions ? [{ title: "instructions", text: instructions }] : []), ...passages].map(
      ({ title, text }) => ({
        title,
        text: text.length > SHOWN.length ? `${prefixOf(text, SHOWN.length)}…` : text,
      }),
    ),
    examples: examples.length,
    lore: {
      count: lore.length,
      titles: lore.slice(0, SHOWN.lore).map(({ title, keys, text }) => prefixOf(title || keys[0] || text, 20)),
    },
  };
}

function listed(home: string, id: string): { id: string; name: string; problem: Text | null } {
  try {
    return { id, name: readDefinition(home, id).name, problem: null };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return { id, name: id, problem: error.text };
  }
}

function converted(context: Context, { file, content, name }: z.output<typeof cardSchema>): Converted {
  return convertCard(file, () => cardIn(content), context.config(), name || undefined);
}

/** What the config gives that very place. Empty is nothing. */
function boundIn({ characters }: Config, where: string): Record<"character" | "notes", string> {
  const binding = characters.bindings.find((each) => each.in === where);
  return { character: (where ? binding?.character : characters.default) ?? "", notes: binding?.notes ?? "" };
}

/** `was` is what the page showed, so that a change made elsewhere meanwhile is not put back. */
function bindingEdits(
  config: Config,
  key: "character" | "notes",
  { where, value, was }: Record<"where" | "value" | "was", string>,
): Edit[] {
  const stored = boundIn(config, where)[key];
  if (stored === value) return [];
  if (stored !== was)
    throw new UserError(
      t(
        "没有保存：这一项刚在别处改过。请记下你写的内容，重新载入页面后再改。",
        "Nothing was saved, as this has been changed elsewhere. Copy what you wrote, and reload the page.",
      ),
    );
  if (!where) return [[["characters", "default"], value || undefined]];
  const { bindings } = config.characters;
  const binding = bindings.find((each) => each.in === where);
  const path = ["characters", "bindings", binding ? bindings.indexOf(binding) : bindings.length];
  if (!binding)
    return [
      [[...path, "in"], where],
      [[...path, key], value],
    ];
  const isSpent = !value && Object.keys(binding).every((each) => each === "in" || each === key);
  return [isSpent ? [path] : [[...path, key], value || undefined]];
}

export const charactersApi = {
  /** It parses every definition, so a page does not poll it. */
  "characters/list": read(nothing, async ({ home: { folder } }) => ({
    characters: definitionIds(folder).map((id) => listed(folder, id)),
    maxMib: MAX_FILE_MIB,
  })),
  "characters/show": read(z.object({ id: characterIdSchema }), async (context, { id }) => {
    const definition = readDefinition(context.home.folder, id);
    const { instructions = "", background = null } = definition;
    return { ...outlineOf(definition), notes: fitReport({ instructions, background }, context.config()) };
  }),
  "characters/preview": upload(MAX_FILE_MIB, cardSchema, async (context, card) => {
    const { id, definition, notes } = converted(context, card);
    return { id, ...outlineOf(definition), notes };
  }),
  "characters/import": upload(
    MAX_FILE_MIB,
    cardSchema.extend({ id: characterIdSchema, isReplacing: z.boolean().default(false) }),
    async (context, { id, isReplacing, ...card }) => {
      const { folder } = context.home;
      if (!isReplacing && existsSync(definitionFile(folder, id)))
        throw new UserError(
          t(
            `已经有代号为 ${id} 的角色。请换一个代号，或选择替换它。`,
            `A character has the id ${id}. Give another, or choose to replace it.`,
          ),
        );
      keepCard(folder, id, converted(context, card));
    },
  ),
  "characters/delete": action(z.object({ id: characterIdSchema }), async ({ home: { folder }, clock }, { id }) => {
    // From the files, as the next start will read them.
    if (definitionsInUse(parseSource(readSource(folder)).config, readOverrides(folder, clock.now())).includes(id))
      throw new UserError(
        t(
          "这个角色还在用。请先在“用在哪里”里换掉它，或等临时替换结束。",
          "This character is in use. Choose another under “Where” first, or let its override end.",
        ),
      );
    for (const file of [definitionFile(folder, id), cardFile(folder, id)]) rmSync(file, { force: true });
  }),

  "characters/places": read(nothing, async (context) => {
    const { connectors, characters } = context.config();
    const chats = [];
    for (const { in: id } of characters.bindings)
      if (id.includes(":")) chats.push({ id, title: await placeNameOf(context.home.store, id) });
    return { connectors: connectors.map(({ id }) => id), chats };
  }),
  /** `name` is who it is there now, with every layer applied. */
  "characters/place": read(z.object({ where: place }), async (context, { where }) => {
    const moment = momentOf(context);
    const here = where ? { id: where, connector: where.split(":")[0] ?? "" } : null;
    return {
      ...boundIn(context.config(), where),
      name: characterIn(moment, here).name,
      overriddenUntil: layersIn(moment, here).findLast(({ until }) => until)?.until ?? null,
      maxNotes: notesSchema.maxLength ?? undefined,
    };
  }),
  "characters/bind": action(
    z.object({ where: place, value: z.literal("").or(characterIdSchema), was: z.string() }),
    async (context, change) => {
      // The loader would refuse a config that names a missing or broken definition.
      if (change.value) readDefinition(context.home.folder, change.value);
      return saveAndCheck(context, ({ config }) => bindingEdits(config, "character", change));
    },
  ),
  "characters/notes": action(
    z.object({ where: place.min(1), value: notesSchema, was: z.string() }),
    (context, change) => saveAndCheck(context, ({ config }) => bindingEdits(config, "notes", change)),
  ),
};
