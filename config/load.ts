import { join } from "node:path";
import { parse as parseDotenv } from "dotenv";
import type { z } from "zod";
import { stampOf, systemClock, t } from "../src/base/index.js";
import { settingsSchema } from "../src/features/index.js";
import { type Cast, chatRulesSchema, type Layer, type Settings } from "../src/ports/index.js";
import type { Choice } from "./bindings.js";
import { readCharacterFiles } from "./character-files.js";
import { readDocument, type Variables } from "./document.js";
import { toFix, toProblems } from "./explain.js";
import { listFiles, readList } from "./filter.js";
import { ConfigError } from "./problem.js";
import { type Config, configSchema } from "./schema.js";
import { senseSettingsOf } from "./senses.js";
import { speechSettingsOf } from "./speech.js";
import { stagingOf } from "./stage.js";
import { parseYaml } from "./syntax.js";
import { readText } from "./text.js";

/** The text of `config.yaml`, and what its variables hold. */
export interface Source {
  file: string;
  text: string;
  variables: Variables;
}

export interface Parsed {
  config: Config;
  /** What the file says, with variables filled in but no defaults. */
  written: z.input<typeof configSchema>;
}

export function parseSource({ file, text, variables }: Source): Parsed {
  const { document, lines, slips } = parseYaml(file, text);
  const { value, problems, lineOf } = readDocument(document, lines, variables);
  const result = configSchema.safeParse(value, { error: toFix });
  if (result.success && problems.length === 0) return { config: result.data, written: value as Parsed["written"] };

  const explained = new Set(problems.map(({ path }) => String(path)));
  const invalid = (result.error?.issues ?? [])
    .flatMap(toProblems)
    .filter(({ path }) => !explained.has(String(path)))
    .map((problem) => ({ ...problem, line: lineOf(problem.path) }));
  throw new ConfigError(file, [...slips(), ...problems, ...invalid]);
}

export function readSource(home: string, env: NodeJS.ProcessEnv = process.env): Source {
  const file = join(home, "config.yaml");
  const text = readText(file);
  if (text === undefined) {
    const message = t(
      "不存在，请先运行一次 `npm start` 来生成，或改正 PERSONA_HOME",
      "does not exist; run `npm start` once to write it, or correct PERSONA_HOME",
    );
    throw new ConfigError(file, [{ message }]);
  }
  const dotenv = parseDotenv(readText(join(home, ".env")) ?? "");
  const variables: Variables = (name) => [env[name], dotenv[name]].find((value) => typeof value === "string");
  return { file, text, variables };
}

/** Reads `config.yaml`, the characters in use and the word lists, or throws a ConfigError that lists all that is wrong. `env` is left as it is. */
export function loadConfig(home: string, env: NodeJS.ProcessEnv = process.env): Config {
  const { config } = parseSource(readSource(home, env));
  return {
    ...config,
    characterFiles: readCharacterFiles(home, config, systemClock.now()),
    listedWords: config.filter && listFiles(home, config.filter).flatMap(readList),
  };
}

function pick<Source, Key extends keyof Source>(source: Source, keys: Key[]): Pick<Source, Key> {
  return Object.fromEntries(keys.map((key) => [key, source[key]])) as Pick<Source, Key>;
}

/** The part that the core may see: no key, token or address. `engineSettings` in ops/ adds the word filter. */
export function settingsOf(config: Config): Settings {
  return {
    ...pick(config, settingsSchema.keyof().options),
    paidRetries: config.model.paidRetries,
    showsLinks: config.web.read,
    cast: castOf(config),
    senses: senseSettingsOf(config.senses),
    speech: speechSettingsOf(config.speech),
    stage: config.stage && stagingOf(config.stage),
    chatRules: Object.fromEntries(config.connectors.map((each) => [each.id, chatRulesSchema.strip().parse(each)])),
  };
}

interface Entry extends Choice {
  in?: string;
  until?: number;
  notes?: string;
}

/** Everywhere, then a connector, then a conversation, so that the narrowest wins wherever it was written. */
function widestFirst<T extends Entry>(entries: readonly T[]): T[] {
  const depth = (entry: Entry): number => entry.in?.split(":").length ?? 0;
  return entries.toSorted((a, b) => depth(a) - depth(b));
}

/** The layers that the config and its files describe, lowest first. Undefined if the `persona` section says all. */
function castOf({ persona, characters, characterFiles }: Config): Cast | undefined {
  function layersOf(source: string, { in: where, until, character: id, ...own }: Entry): Layer[] {
    const layers: Layer[] = Object.keys(own).length > 0 ? [{ source, where, until, values: own }] : [];
    const definition = id && characterFiles?.definitions.get(id);
    if (!definition) return layers;
    const { schemaVersion: _, version, ...traits } = definition;
    // Nothing of who the last character was shows through. Its voice and avatar do, unless this one has its own.
    const values = { id, aliases: [], address: null, instructions: "", background: null, ...traits };
    return [{ source: `${source} (characters/${id}.yaml, version ${version})`, where, until, values }, ...layers];
  }

  const { name: _n, aliases: _a, instructions: _i, interests: _w, language: _l, timezone, ...extras } = persona;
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
