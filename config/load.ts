import { join } from "node:path";
import { parse as parseDotenv } from "dotenv";
import { LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { systemClock, t } from "../src/base/index.js";
import { settingsSchema } from "../src/features/index.js";
import { chatRulesSchema, type Settings } from "../src/ports/index.js";
import { castOf } from "./cast.js";
import { readCharacterFiles } from "./character-files.js";
import { readDocument } from "./document.js";
import { toFix, toProblems } from "./explain.js";
import { mendPunctuation } from "./keyboard.js";
import { ConfigError, type Problem } from "./problem.js";
import { type Config, configSchema } from "./schema.js";
import { senseSettingsOf } from "./senses.js";
import { speechSettingsOf } from "./speech.js";
import { stagingOf } from "./stage.js";
import { syntaxProblems, typingSlips, withPlainLines } from "./syntax.js";
import { MAX_FILE_KIB, readText } from "./text.js";
import type { Variables } from "./variables.js";

export { type Config, ConfigError, MAX_FILE_KIB };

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

function parseConfig(text: string, variables: Variables): Parsed | Problem[] {
  const lines = new LineCounter();
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false });
  const unparsed = syntaxProblems(text, document, lines);
  if (unparsed.length > 0) return unparsed;

  mendPunctuation(document);
  const { value, problems, lineOf } = readDocument(document, lines, variables);
  const result = configSchema.safeParse(value, { error: toFix });
  if (result.success && problems.length === 0) return { config: result.data, written: value as Parsed["written"] };

  const explained = new Set(problems.map(({ path }) => String(path)));
  const invalid = (result.error?.issues ?? [])
    .flatMap(toProblems)
    .filter(({ path }) => !explained.has(String(path)))
    .map((problem) => ({ ...problem, line: lineOf(problem.path) }));
  return [...typingSlips(text, document, lines), ...problems, ...invalid];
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

export function parseSource({ file, text, variables }: Source): Parsed {
  const outcome = parseConfig(withPlainLines(text), variables);
  if (Array.isArray(outcome)) throw new ConfigError(file, outcome);
  return outcome;
}

/** Reads `config.yaml` and the characters in use, or throws a ConfigError that lists all that is wrong. `env` is left as it is. */
export function loadConfig(home: string, env: NodeJS.ProcessEnv = process.env): Config {
  const { config } = parseSource(readSource(home, env));
  return { ...config, characterFiles: readCharacterFiles(home, config, systemClock.now()) };
}

function pick<Source, Key extends keyof Source>(source: Source, keys: Key[]): Pick<Source, Key> {
  return Object.fromEntries(keys.map((key) => [key, source[key]])) as Pick<Source, Key>;
}

/** The part that the core may see: no key, token or address. */
export function settingsOf(config: Config): Settings {
  return {
    ...pick(config, settingsSchema.keyof().options),
    paidRetries: config.model.paidRetries,
    cast: castOf(config),
    senses: senseSettingsOf(config.senses),
    speech: speechSettingsOf(config.speech),
    stage: config.stage && stagingOf(config.stage),
    chatRules: Object.fromEntries(config.connectors.map((each) => [each.id, chatRulesSchema.strip().parse(each)])),
  };
}
