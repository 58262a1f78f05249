import { connectorOf, referencesOf } from "../../config/bindings.js";
import { loadConfig, parseSource, readSource, settingsOf } from "../../config/load.js";
import { type Character, characterIn, layersIn } from "../../src/character/character.js";
import { systemClock } from "../../src/clock.js";
import { quoteShort } from "../../src/turn/quoting.js";
import { homeFolder } from "../home.js";
import { checkPlace } from "./characters.js";
import { fitReport } from "./fit-report.js";
import { printable } from "./printing.js";

/** Each value under the key that the operator would write. */
function flat({ speech = {}, id: _, ...rest }: { speech?: object; id?: unknown }): Record<string, unknown> {
  return { ...rest, ...Object.fromEntries(Object.entries(speech).map(([key, value]) => [`speech.${key}`, value])) };
}

function shown(key: string, value: unknown, { background }: Character): string {
  if (key === "background" && background)
    return `passages: ${background.passages.length}, examples: ${background.examples.length}, lore: ${background.lore.length}`;
  if (typeof value !== "string") return value === null ? "none" : JSON.stringify(value);
  return value.length > 32 ? `${quoteShort(value, 32)} (${value.length} characters)` : quoteShort(value, 32);
}

const WITHOUT = { voice: "so text is sent", avatar: "so the stage shows its default" };

export function explain(where: string | undefined): void {
  const home = homeFolder();
  const config = loadConfig(home);
  checkPlace(where, config);
  const moment = { settings: settingsOf(config), now: systemClock.now() };
  const place = where ? { id: where, connector: connectorOf(where) } : null;
  const character = characterIn(moment, place);
  const layers = [
    { source: "global: persona", values: parseSource(readSource(home)).written.persona ?? {} },
    ...layersIn(moment, place),
  ];
  const values = Object.entries(flat(character)).map(([key, value]) => {
    const source = layers.findLast((layer) => key in flat(layer.values))?.source ?? "default";
    return `${key.padEnd(26)}${shown(key, value, character)}  ← ${source}`;
  });
  const machine = referencesOf(character, config).map(({ key, path, isDefined }) =>
    isDefined ? `The ${key} is defined by the machine: ${path}.` : `config.yaml has no ${path}, ${WITHOUT[key]}.`,
  );
  console.log(printable([...values, ...machine, ...fitReport(character, config)].join("\n")));
}
