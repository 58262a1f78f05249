import { stampOf } from "../src/base/index.js";
import type { Cast, Layer } from "../src/ports/index.js";
import type { Choice } from "./bindings.js";
import type { Config } from "./schema.js";

interface Entry extends Choice {
  in?: string;
  until?: number;
}

/** Everywhere, then a connector, then a conversation, so that the narrowest wins wherever it was written. */
function widestFirst<T extends Entry>(entries: readonly T[]): T[] {
  const depth = (entry: Entry): number => entry.in?.split(":").length ?? 0;
  return entries.toSorted((a, b) => depth(a) - depth(b));
}

/** The layers that the config and its files describe, lowest first. Undefined if the `persona` section says all. */
export function castOf({ persona, characters, characterFiles }: Config): Cast | undefined {
  function layersOf(source: string, { in: where, until, character: id, ...own }: Entry): Layer[] {
    const layers: Layer[] = Object.keys(own).length > 0 ? [{ source, where, until, values: own }] : [];
    const definition = id && characterFiles?.definitions.get(id);
    if (!definition) return layers;
    const { schemaVersion: _, version, ...traits } = definition;
    // Nothing of who the last character was shows through. Its voice and avatar do, unless this one has its own.
    const values = { id, aliases: [], address: null, instructions: "", background: null, ...traits };
    return [{ source: `${source} (characters/${id}.yaml, version ${version})`, where, until, values }, ...layers];
  }

  const { name: _n, aliases: _a, instructions: _i, language: _l, timezone, ...extras } = persona;
  const cast = [
    ...layersOf("global: persona", extras),
    ...layersOf("global: characters.default", { character: characters.default }),
    ...widestFirst(characters.bindings).flatMap((binding) => layersOf(`binding: ${binding.in}`, binding)),
    ...widestFirst(characterFiles?.overrides ?? []).flatMap((override) =>
      layersOf(`override: ${override.in ?? "everywhere"} until ${stampOf(override.until, timezone)}`, override),
    ),
  ];
  return cast.length > 0 ? cast : undefined;
}
