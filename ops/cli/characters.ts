import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { z } from "zod";
import { choiceSchema, faultOfPlace, referencesOf } from "../../config/bindings.js";
import { definitionIds, overridesFile, readDefinition, readOverrides } from "../../config/character-files.js";
import { toFix } from "../../config/explain.js";
import { type Config, ConfigError, parseSource, readSource } from "../../config/load.js";
import { systemClock } from "../../src/clock.js";
import { readTime } from "../../src/plans/time.js";
import { UserError } from "../../src/user-error.js";
import { homeFolder } from "../home.js";
import { printable, stamp } from "./printing.js";

/** `config.yaml` without the files that it names, since these commands are how a missing one is put right. */
export function configAlone(home: string): Config {
  return parseSource(readSource(home)).config;
}

/** A running bridge never sees half of it. */
export function writeWhole(file: string, text: string): void {
  const part = `${file}.${process.pid}.part`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(part, text, { flush: true });
  renameSync(part, file);
}

export function checked<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const result = schema.safeParse(value, { error: toFix });
  if (result.success) return result.data;
  throw new UserError(
    result.error.issues.map(({ path, message }) => `${path.join(".") || what}: ${message}.`).join("\n"),
  );
}

export function checkPlace(place: string | undefined, config: Config): void {
  const fault = place !== undefined && faultOfPlace(place, config.connectors);
  if (fault) throw new UserError(`${printable(place)}: ${fault}.`);
}

export function list(): void {
  const home = homeFolder();
  const config = configAlone(home);
  const ids = definitionIds(home);
  if (ids.length === 0) console.log('There are no characters in this home. "character import FILE" adds one.');
  for (const id of ids) {
    try {
      const { name, version } = readDefinition(home, id);
      console.log(printable(`${id}  ${name}  version ${version}`));
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      console.error(error.message);
      process.exitCode = 1;
    }
  }
  for (const { in: place = "everywhere", until, ...values } of readOverrides(home, systemClock.now()))
    console.log(`Override: ${place} until ${stamp(until, config)}: ${JSON.stringify(values)}`);
}

interface OverrideOptions {
  in?: string;
  for: string;
  address?: string;
  voice?: string;
  avatar?: string;
  speech?: "on" | "off";
}

export function override(id: string | undefined, { in: place, for: span, speech, ...own }: OverrideOptions): void {
  const home = homeFolder();
  const config = configAlone(home);
  const now = systemClock.now();
  checkPlace(place, config);
  const given = { ...own, ...(id && { character: id }), ...(speech && { speech: { enabled: speech === "on" } }) };
  if (Object.keys(given).length === 0)
    throw new UserError("Name a character, or give one of --address, --voice, --avatar and --speech.");
  const choice = checked(choiceSchema, given, "The override");
  if (choice.character) readDefinition(home, choice.character);
  const missing = referencesOf(choice, config).find(({ isDefined }) => !isDefined);
  if (missing) throw new UserError(`config.yaml has no ${printable(missing.path)}. Define it, or name another.`);
  const until = readTime(`+${span}`, now, config.persona.timezone);
  if (until === null || until <= now) throw new UserError("Write --for as in 30m, 2h or 1d.");

  const others = readOverrides(home, now).filter((each) => each.in !== place);
  writeWhole(overridesFile(home), JSON.stringify([...others, { in: place, until, ...choice }], null, 2));
  console.log(`Overridden ${place ? `in ${place}` : "everywhere"} until ${stamp(until, config)}.`);
}

export function reset({ in: place }: { in?: string }): void {
  const home = homeFolder();
  if (place === undefined) {
    rmSync(overridesFile(home), { force: true });
    console.log("No override is in force now.");
    return;
  }
  const all = readOverrides(home, systemClock.now());
  const others = all.filter((each) => each.in !== place);
  if (others.length === all.length)
    throw new UserError(`No override is set for ${printable(place)}. "character list" shows them.`);
  writeWhole(overridesFile(home), JSON.stringify(others, null, 2));
  console.log(`The override in ${place} has ended.`);
}
