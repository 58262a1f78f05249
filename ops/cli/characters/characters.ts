import { rmSync } from "node:fs";
import type { z } from "zod";
import { choiceSchema, faultOfPlace, referencesOf } from "../../../config/bindings.js";
import { definitionIds, overridesFile, readDefinition, readOverrides } from "../../../config/character-files.js";
import { toFix } from "../../../config/explain.js";
import { parseSource, readSource } from "../../../config/load.js";
import { ConfigError, textOf } from "../../../config/problem.js";
import type { Config } from "../../../config/schema.js";
import { both, joined } from "../../../config/wording.js";
import { readTime, systemClock, type Text, t, UserError } from "../../../src/base/index.js";
import { homeFolder } from "../../home/home.js";
import { print, printError } from "../../home/language.js";
import { writeWhole } from "../../home/write-whole.js";
import { stamp } from "../terminal/printing.js";

/** `config.yaml` without the files that it names, since these commands are how a missing one is put right. */
export function configAlone(home: string): Config {
  return parseSource(readSource(home)).config;
}

function faultIn(what: Text | string, fault: Text): Text {
  return both`${what}${t(`：${fault.zh}。`, `: ${fault}.`)}`;
}

export function checked<T>(schema: z.ZodType<T>, value: unknown, what: Text): T {
  const result = schema.safeParse(value, { error: toFix });
  if (result.success) return result.data;
  throw new UserError(
    joined(
      result.error.issues.map((issue) => faultIn(issue.path.join(".") || what, textOf(issue))),
      "\n",
    ),
  );
}

export function checkPlace(place: string | undefined, config: Config): void {
  const fault = place !== undefined && faultOfPlace(place, config.connectors);
  if (fault) throw new UserError(faultIn(place, fault));
}

export function list(): void {
  const home = homeFolder();
  const config = configAlone(home);
  const ids = definitionIds(home);
  if (ids.length === 0)
    print(
      t(
        '数据目录里还没有角色。可以用 "character import 文件" 添加。',
        'There are no characters in this home. "character import FILE" adds one.',
      ),
    );
  for (const id of ids) {
    try {
      const { name, version } = readDefinition(home, id);
      print(t(`${id}  ${name}  版本 ${version}`, `${id}  ${name}  version ${version}`));
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      printError(error.text);
      process.exitCode = 1;
    }
  }
  for (const { in: place, until, ...values } of readOverrides(home, systemClock.now()))
    print(
      t(
        `临时替换：${place ?? "所有地方"}，到 ${stamp(until, config)} 为止：${JSON.stringify(values)}`,
        `Override: ${place ?? "everywhere"} until ${stamp(until, config)}: ${JSON.stringify(values)}`,
      ),
    );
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
    throw new UserError(
      t(
        "请指定一个角色，或给出 --address、--voice、--avatar、--speech 中的一个。",
        "Name a character, or give one of --address, --voice, --avatar and --speech.",
      ),
    );
  const choice = checked(choiceSchema, given, t("临时替换", "The override"));
  if (choice.character) readDefinition(home, choice.character);
  const missing = referencesOf(choice, config).find(({ isDefined }) => !isDefined);
  if (missing)
    throw new UserError(
      t(
        `config.yaml 里没有 ${missing.path}。请先定义它，或换一个。`,
        `config.yaml has no ${missing.path}. Define it, or name another.`,
      ),
    );
  const until = readTime(`+${span}`, now, config.persona.timezone);
  if (until === null || until <= now)
    throw new UserError(t("--for 请写成 30m、2h 或 1d 这样。", "Write --for as in 30m, 2h or 1d."));

  const others = readOverrides(home, now).filter((each) => each.in !== place);
  writeWhole(overridesFile(home), JSON.stringify([...others, { in: place, until, ...choice }], null, 2));
  print(
    t(
      `已在${place ? ` ${place} ` : "所有地方"}临时替换，到 ${stamp(until, config)} 为止。`,
      `Overridden ${place ? `in ${place}` : "everywhere"} until ${stamp(until, config)}.`,
    ),
  );
}

export function reset({ in: place }: { in?: string }): void {
  const home = homeFolder();
  if (place === undefined) {
    rmSync(overridesFile(home), { force: true });
    print(t("现在没有任何临时替换了。", "No override is in force now."));
    return;
  }
  const all = readOverrides(home, systemClock.now());
  const others = all.filter((each) => each.in !== place);
  if (others.length === all.length)
    throw new UserError(
      t(
        `${place} 没有临时替换。可用 "character list" 查看。`,
        `No override is set for ${place}. "character list" shows them.`,
      ),
    );
  writeWhole(overridesFile(home), JSON.stringify(others, null, 2));
  print(t(`${place} 的临时替换已结束。`, `The override in ${place} has ended.`));
}
