import { connectorOf, referencesOf } from "../../../config/bindings.js";
import { loadConfig, parseSource, readSource, settingsOf } from "../../../config/load.js";
import { both } from "../../../config/wording.js";
import { quoteShort, systemClock, type Text, t } from "../../../src/base/index.js";
import { characterIn, layersIn } from "../../../src/chat/index.js";
import type { Character } from "../../../src/ports/index.js";
import { fitReport } from "../../home/fit-report.js";
import { homeFolder } from "../../home/home.js";
import { print } from "../../home/language.js";
import { checkPlace } from "./characters.js";

/** Each value under the key that the operator would write. */
function flat({ speech = {}, id: _, ...rest }: { speech?: object; id?: unknown }): Record<string, unknown> {
  return { ...rest, ...Object.fromEntries(Object.entries(speech).map(([key, value]) => [`speech.${key}`, value])) };
}

function shown(key: string, value: unknown, { background }: Character): Text | string {
  if (key === "background" && background)
    return t(
      `段落：${background.passages.length}，示例：${background.examples.length}，世界书条目：${background.lore.length}`,
      `passages: ${background.passages.length}, examples: ${background.examples.length}, lore: ${background.lore.length}`,
    );
  if (typeof value !== "string") return value === null ? t("无", "none") : JSON.stringify(value);
  return value.length > 32
    ? t(`${quoteShort(value, 32)}（${value.length} 个字）`, `${quoteShort(value, 32)} (${value.length} characters)`)
    : quoteShort(value, 32);
}

const WITHOUT = {
  voice: t("所以改发文字", "so text is sent"),
  avatar: t("所以舞台显示默认形象", "so the stage shows its default"),
};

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
    const sources = layers.filter((layer) => key in flat(layer.values)).map(({ source }) => source);
    const source = key === "notes" ? sources.join(" + ") : (sources.at(-1) ?? t("默认值", "default"));
    return both`${key.padEnd(26)}${shown(key, value, character)}  ← ${source}`;
  });
  const machine = referencesOf(character, config).map(({ key, path, isDefined }) =>
    isDefined
      ? t(`${key} 由本机配置定义：${path}。`, `The ${key} is defined by the machine: ${path}.`)
      : t(`config.yaml 里没有 ${path}，${WITHOUT[key].zh}。`, `config.yaml has no ${path}, ${WITHOUT[key]}.`),
  );
  print(...values, ...machine, ...fitReport(character, config));
}
