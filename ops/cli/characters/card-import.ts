import { existsSync } from "node:fs";
import { readCard } from "../../../adapters/cards/card.js";
import { definitionFile } from "../../../config/character-files.js";
import { t, UserError, verbatim } from "../../../src/base/index.js";
import { characterIdSchema } from "../../../src/ports/index.js";
import { convertCard, keepCard } from "../../home/cards.js";
import { homeFolder, userPath } from "../../home/home.js";
import { print } from "../../home/language.js";
import { checked, configAlone } from "./characters.js";

interface ImportOptions {
  id?: string;
  name?: string;
  replace?: boolean;
}

export function importCard(file: string, { id: given, name, replace }: ImportOptions): void {
  const home = homeFolder();
  const path = userPath(file);
  const converted = convertCard(path, () => readCard(path), configAlone(home), name);
  const { definition, notes } = converted;
  const id = checked(characterIdSchema, given ?? converted.id, verbatim("--id"));
  const target = definitionFile(home, id);
  if (existsSync(target) && !replace)
    throw new UserError(
      t(
        `${target} 已存在。请换一个 --id，或加上 --replace。`,
        `${target} exists. Give another --id, or add --replace.`,
      ),
    );

  const original = keepCard(home, id, converted);
  const lines = [
    t(
      `已把 ${definition.name} 导入为 ${id}，写在 ${target}。完整的角色卡保存在 ${original}。`,
      `Imported ${definition.name} as ${id}, in ${target}. The whole card is kept in ${original}.`,
    ),
    ...notes,
    t(
      `想试用，请运行 character override ${id}。想一直用，请在 config.yaml 里把 characters.default 设为 ${id}。`,
      `To try it: character override ${id}. To keep it, set characters.default to ${id} in config.yaml.`,
    ),
  ];
  print(...lines);
}
