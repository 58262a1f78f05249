import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { stringify } from "yaml";
import { readCard } from "../../../adapters/cards/card.js";
import { type Conversion, toDefinition } from "../../../adapters/cards/convert.js";
import { definitionFile, MAX_DEFINITION_KIB } from "../../../config/character-files.js";
import { t, UserError, verbatim } from "../../../src/base/index.js";
import { characterIdSchema } from "../../../src/ports/index.js";
import { wordingFor } from "../../../src/prompt/index.js";
import { homeFolder, userPath } from "../../home/home.js";
import { print } from "../../home/language.js";
import { checked, configAlone, writeWhole } from "./characters.js";
import { fitReport } from "./fit-report.js";

interface ImportOptions {
  id?: string;
  name?: string;
  replace?: boolean;
}

function convert(file: string, options: { user: string; name?: string }): Conversion & { json: string; yaml: string } {
  try {
    const { card, json } = readCard(file);
    const { definition, notes } = toDefinition(card, options);
    const yaml = stringify(definition, { lineWidth: 0, aliasDuplicateObjects: false });
    if (Buffer.byteLength(yaml) > MAX_DEFINITION_KIB * 1024)
      throw new UserError(
        t(
          `展开宏之后，它的文字超过了 ${MAX_DEFINITION_KIB} KiB。`,
          `its text is over ${MAX_DEFINITION_KIB} KiB once its macros are expanded.`,
        ),
      );
    return { definition, notes, json, yaml };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(
      t(`没有导入 ${file}，因为${error.text.zh}`, `${file} was not imported, because ${error.message}`),
    );
  }
}

export function importCard(file: string, { id: given, name, replace }: ImportOptions): void {
  const home = homeFolder();
  const config = configAlone(home);
  const { user } = wordingFor(config.persona).character;
  const { definition, notes, json, yaml } = convert(userPath(file), { user, name });
  // Nothing that the card says has a part in the path.
  const id = checked(characterIdSchema, given ?? `card-${hash("sha256", json).slice(0, 8)}`, verbatim("--id"));
  const target = definitionFile(home, id);
  if (existsSync(target) && !replace)
    throw new UserError(
      t(
        `${target} 已存在。请换一个 --id，或加上 --replace。`,
        `${target} exists. Give another --id, or add --replace.`,
      ),
    );

  const original = target.replace(/yaml$/, "card.json");
  writeWhole(original, json);
  writeWhole(target, yaml);
  const { instructions = "", background = null } = definition;
  const lines = [
    t(
      `已把 ${definition.name} 导入为 ${id}，写在 ${target}。完整的角色卡保存在 ${original}。`,
      `Imported ${definition.name} as ${id}, in ${target}. The whole card is kept in ${original}.`,
    ),
    ...notes,
    ...fitReport({ instructions, background }, config),
    t(
      `想试用，请运行 character override ${id}。想一直用，请在 config.yaml 里把 characters.default 设为 ${id}。`,
      `To try it: character override ${id}. To keep it, set characters.default to ${id} in config.yaml.`,
    ),
  ];
  print(...lines);
}
