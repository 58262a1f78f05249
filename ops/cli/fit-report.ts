import type { Config } from "../../config/load.js";
import { budgetFor, costOf, fitWithin } from "../../src/character/budget.js";
import type { Character } from "../../src/character/character.js";
import { isConstant, type Lore } from "../../src/character/definition.js";
import { quoteShort } from "../../src/turn/quoting.js";

type Told = Pick<Character, "instructions" | "background">;

function named(what: string, lore: Lore[]): string[] {
  if (lore.length === 0) return [];
  const names = lore.slice(0, 8).map(({ title, keys, text }) => quoteShort(title || keys[0] || text, 20));
  return [`${what} (${lore.length}): ${names.join(", ")}${lore.length > names.length ? ", …" : ""}`];
}

/** All of a background that a prompt of this size leaves out, by the same rules as the prompt. */
function lossesAt(character: Told, maxTokens: number): string[] {
  const { background } = character;
  if (!background) return [];
  const budget = budgetFor(character, maxTokens);
  const { passages, lore, examples } = fitWithin(background, budget.stable);
  const keyed = background.lore.filter((entry) => !isConstant(entry) && (entry.always || entry.keys.length > 0));
  const possible = keyed.map(({ text }) => costOf(text)).filter((cost) => cost <= budget.lore);
  const lost = background.examples.length - examples.length;
  return [
    ...passages
      .filter(({ text, shown }) => shown !== text)
      .map(({ title, text, shown }) => `${title}: only the first ${shown.length} of ${text.length} characters`),
    ...named(
      "constant lore left out",
      background.lore.filter((entry) => isConstant(entry) && !lore.includes(entry)),
    ),
    ...(lost > 0 ? [`examples left out: ${lost} of ${background.examples.length}`] : []),
    ...named(
      "lore too long ever to be shown",
      keyed.filter(({ text }) => costOf(text) > budget.lore),
    ),
    ...(possible.reduce((sum, cost) => sum + cost, 0) > budget.lore
      ? [`lore beyond ${budget.lore} tokens in one turn, lowest priority first`]
      : []),
  ];
}

/** What will not fit, for each size of prompt that a configured model takes. */
export function fitReport(character: Told, { model }: Config): string[] {
  if (!character.background) return [];
  const endpoints = [model.main, model.routes.control, model.routes.reply, ...model.fallbacks];
  const sizes = new Set(endpoints.flatMap((endpoint) => endpoint?.maxInputTokens ?? []));
  const unreachable = character.background.lore.filter(({ always, keys }) => !always && keys.length === 0);
  return [
    ...named("Lore with no key to call it up", unreachable),
    ...(sizes.size === 0 ? ['Once a model is set, "config explain" says how much of it fits the prompt.'] : []),
    ...[...sizes].flatMap((size) => {
      const losses = lossesAt(character, size);
      if (losses.length === 0) return `All of it fits a prompt of ${size} tokens.`;
      const fix = "Shorten the character's file, or raise the model's maxInputTokens.";
      return [`Not all of it fits a prompt of ${size} tokens. ${fix}`, ...losses.map((loss) => `  ${loss}`)];
    }),
  ];
}
