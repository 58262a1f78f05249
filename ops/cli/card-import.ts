import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { stringify } from "yaml";
import { readCard } from "../../adapters/cards/card.js";
import { type Conversion, toDefinition } from "../../adapters/cards/convert.js";
import { definitionFile, MAX_DEFINITION_KIB } from "../../config/character-files.js";
import { characterIdSchema } from "../../src/character/definition.js";
import { wordingFor } from "../../src/turn/sections.js";
import { UserError } from "../../src/user-error.js";
import { homeFolder, userPath } from "../home.js";
import { checked, configAlone, writeWhole } from "./characters.js";
import { fitReport } from "./fit-report.js";
import { printable } from "./printing.js";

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
      throw new UserError(`its text is over ${MAX_DEFINITION_KIB} KiB once its macros are expanded.`);
    return { definition, notes, json, yaml };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(printable(`${file} was not imported, because ${error.message}`));
  }
}

export function importCard(file: string, { id: given, name, replace }: ImportOptions): void {
  const home = homeFolder();
  const config = configAlone(home);
  const { user } = wordingFor(config.persona).character;
  const { definition, notes, json, yaml } = convert(userPath(file), { user, name });
  // Nothing that the card says has a part in the path.
  const id = checked(characterIdSchema, given ?? `card-${hash("sha256", json).slice(0, 8)}`, "--id");
  const target = definitionFile(home, id);
  if (existsSync(target) && !replace) throw new UserError(`${target} exists. Give another --id, or add --replace.`);

  const original = target.replace(/yaml$/, "card.json");
  writeWhole(original, json);
  writeWhole(target, yaml);
  const { instructions = "", background = null } = definition;
  const lines = [
    `Imported ${definition.name} as ${id}, in ${target}. The whole card is kept in ${original}.`,
    ...notes,
    ...fitReport({ instructions, background }, config),
    `To try it: character override ${id}. To keep it, set characters.default to ${id} in config.yaml.`,
  ];
  console.log(printable(lines.join("\n")));
}
