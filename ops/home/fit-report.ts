import type { Config } from "../../config/schema.js";
import { both } from "../../config/wording.js";
import { quoteShort, type Text, t } from "../../src/base/index.js";
import { type Character, isConstant, type Lore } from "../../src/ports/index.js";
import { budgetFor, costOf, fitWithin } from "../../src/prompt/index.js";

type Told = Pick<Character, "instructions" | "background">;

function named(what: Text, lore: Lore[]): Text[] {
  if (lore.length === 0) return [];
  const names = lore.slice(0, 8).map(({ title, keys, text }) => quoteShort(title || keys[0] || text, 20));
  return [both`${what} (${lore.length}): ${names.join(", ")}${lore.length > names.length ? ", …" : ""}`];
}

/** All of a background that a prompt of this size leaves out, by the same rules as the prompt. */
function lossesAt(character: Told, maxTokens: number): Text[] {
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
      .map(({ title, text, shown }) =>
        t(
          `${title}：只放得下 ${text.length} 个字中的前 ${shown.length} 个`,
          `${title}: only the first ${shown.length} of ${text.length} characters`,
        ),
      ),
    ...named(
      t("放不下的常驻世界书条目", "constant lore left out"),
      background.lore.filter((entry) => isConstant(entry) && !lore.includes(entry)),
    ),
    ...(lost > 0
      ? [
          t(
            `放不下的示例：${background.examples.length} 个中的 ${lost} 个`,
            `examples left out: ${lost} of ${background.examples.length}`,
          ),
        ]
      : []),
    ...named(
      t("太长而永远不会出现的世界书条目", "lore too long ever to be shown"),
      keyed.filter(({ text }) => costOf(text) > budget.lore),
    ),
    ...(possible.reduce((sum, cost) => sum + cost, 0) > budget.lore
      ? [
          t(
            `一个回合里超出 ${budget.lore} token 的世界书条目，优先级低的先略去`,
            `lore beyond ${budget.lore} tokens in one turn, lowest priority first`,
          ),
        ]
      : []),
  ];
}

/** What will not fit, for each size of prompt that a configured model takes. */
export function fitReport(character: Told, { model }: Config): Text[] {
  if (!character.background) return [];
  const endpoints = [model.main, model.routes.control, model.routes.reply, ...model.fallbacks];
  const sizes = new Set(endpoints.flatMap((endpoint) => endpoint?.maxInputTokens ?? []));
  const unreachable = character.background.lore.filter(({ always, keys }) => !always && keys.length === 0);
  return [
    ...named(t("没有触发词的世界书条目", "Lore with no key to call it up"), unreachable),
    ...(sizes.size === 0
      ? [
          t(
            '设置模型之后，"config explain" 会说明提示词里放得下多少。',
            'Once a model is set, "config explain" says how much of it fits the prompt.',
          ),
        ]
      : []),
    ...[...sizes].flatMap((size) => {
      const losses = lossesAt(character, size);
      if (losses.length === 0)
        return t(`${size} token 的提示词放得下全部内容。`, `All of it fits a prompt of ${size} tokens.`);
      const fix = t(
        "请缩短角色文件，或调高模型的 maxInputTokens。",
        "Shorten the character's file, or raise the model's maxInputTokens.",
      );
      return [
        t(`${size} token 的提示词放不下全部内容。${fix.zh}`, `Not all of it fits a prompt of ${size} tokens. ${fix}`),
        ...losses.map((loss) => both`  ${loss}`),
      ];
    }),
  ];
}
