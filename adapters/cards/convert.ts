import { prefixOf, type Text, t, UserError } from "../../src/base/index.js";
import { type Definition, MAX_NAME_LENGTH } from "../../src/ports/index.js";
import type { Card } from "./card.js";
import { loreOf, type Read } from "./lorebook.js";
import { expand, withoutTemplates } from "./macros.js";
import { Notes } from "./notes.js";

const PASSAGES = [
  "description",
  "personality",
  "scenario",
  "system_prompt",
  "post_history_instructions",
  "character_note",
] as const;

export interface Conversion {
  definition: Definition;
  /** All that the card asks for and will not get. */
  notes: Text[];
}

function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}

/** `user` stands for whoever is talking, as a group has many. `name` replaces the card's own. */
export function toDefinition(card: Card, options: { user: string; name?: string }): Conversion {
  const full = oneLine(options.name ?? (card.nickname || card.name));
  if (!full)
    throw new UserError(t("角色卡没有名字。请用 --name 起一个。", "its card has no name. Give it one with --name."));
  const name = prefixOf(full, MAX_NAME_LENGTH).trim();
  const formal = oneLine(card.name);
  const [notes, unknown] = [new Notes(), new Set<string>()];
  const read: Read = (text, where) => {
    const plain = withoutTemplates(text);
    if (plain !== text)
      notes.add(
        t(
          "模板代码不会运行，已连同它控制的文字一起略去",
          "Template code is not run, and is left out with the text that it controls",
        ),
        where,
      );
    return expand(plain, { char: name, user: options.user }, unknown);
  };

  if (name !== full)
    notes.add(
      t(
        `名字已截短到 ${MAX_NAME_LENGTH} 个字。可以用 --name 另起一个`,
        `The name is shortened to ${MAX_NAME_LENGTH} characters. Choose another with --name`,
      ),
    );
  if (card.hasGreetings)
    notes.add(
      t("开场白不会使用：第一句话由角色自己决定", "Greetings are not used: the persona chooses its own first words"),
    );
  const book = card.character_book;
  const definition: Definition = {
    schemaVersion: 1,
    version: oneLine(card.character_version) || "1",
    name,
    aliases: !options.name && formal && formal !== name && formal.length <= MAX_NAME_LENGTH ? [formal] : [],
    instructions: "",
    background: {
      passages: PASSAGES.map((title) => ({ title, text: read(card[title], title) })).filter(({ text }) => text),
      examples: read(card.mes_example, "mes_example")
        .split(/<start>/i)
        .flatMap((block) => block.trim() || []),
      lore: loreOf(book, read, notes),
      scanDepth: Math.min(Math.max(Math.round(book.scan_depth), 0), 100),
    },
  };
  if (card.world && book.entries.length === 0)
    notes.add(t("角色卡提到了一本世界书，但没有包含它", "The card names a lorebook that it does not hold"), card.world);
  for (const macro of unknown) notes.add(t("不认识的宏保持原样", "Unknown macros stay as they are written"), macro);
  for (const field of card.unread)
    notes.add(
      t("这些字段不会使用，其中的脚本也不会运行", "Fields that are not used, and any scripts in them not run"),
      field,
    );
  for (const file of card.unreadFiles)
    notes.add(t("压缩包里的这些文件不会使用", "Files in the archive that are not used"), file);
  return { definition, notes: notes.lines() };
}
