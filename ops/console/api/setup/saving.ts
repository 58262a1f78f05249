import { isUnreachable } from "../../../../adapters/http/connections.js";
import { connectorOf, type Reference, referencesOf } from "../../../../config/bindings.js";
import { inPageWords, labelOf } from "../../../../config/changes.js";
import { type Edit, editConfig, InvalidEdit } from "../../../../config/edit.js";
import type { Parsed } from "../../../../config/load.js";
import { endpointsOf } from "../../../../config/model.js";
import type { Config } from "../../../../config/schema.js";
import { sentences, type Text, t, UserError } from "../../../../src/base/index.js";
import { layersIn } from "../../../../src/chat/index.js";
import { trialPrompt } from "../../../eval/try-endpoint.js";
import { needRestart } from "../../../parts/live-config.js";
import type { Context } from "../../context.js";

type Plan = (now: Parsed) => Edit[];

/** Resolves once the change is in the file and, unless it needs a restart, in effect. */
export async function save({ home, reload }: Context, plan: Plan): Promise<void> {
  editConfig(home.folder, plan);
  await reload();
}

function addressesIn({ model, senses }: Config): Map<string, string | undefined> {
  const all = [...endpointsOf(model).map(([, endpoint]) => endpoint), senses?.vision, senses?.transcription];
  return new Map(all.flatMap((endpoint) => (endpoint ? [[endpoint.baseUrl, endpoint.proxy]] : [])));
}

function deadAddresses(before: Config, after: Config): Promise<Text | null>[] {
  const known = addressesIn(before);
  const fresh = [...addressesIn(after)].filter(([address]) => !known.has(address));
  return fresh.map(async ([address, proxy]) => {
    const url = new URL(address);
    if (!(await isUnreachable(url, proxy))) return null;
    return t(
      `连不上 ${url.host}，用不了那里的模型。请检查接口地址和网络，以及那边的程序是否已启动。`,
      `Nothing answers at ${url.host}, so its model cannot be used. Check the address and the network, and that its program is running.`,
    );
  });
}

/** By composing a turn's prompt for each model that a turn may call, as each place with a character of its own has it. */
function lackOfRoom({ home, engine: { settings }, model, clock }: Context): Text | null {
  for (const where of new Set([undefined, ...(settings.cast ?? []).map((layer) => layer.where)])) {
    const layers = layersIn(
      { settings, now: clock.now() },
      where ? { id: where, connector: connectorOf(where) } : null,
    );
    const cast = layers.map(({ source, values }) => ({ source, values }));
    for (const endpoint of [...model.route("control"), ...model.route("reply")]) {
      try {
        trialPrompt({ ...home, settings: { ...settings, cast } }, endpoint);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        const { name, maxInputTokens } = endpoint;
        const there = where ? t(`在 ${where} 的`, ` in ${where}`) : t("", "");
        const what = where ? t("“它是谁”或那里的须知", '"Who it is" or the notes there') : t("“它是谁”", '"Who it is"');
        return t(
          `${there.zh}人设太长，${name} 的提示词（${maxInputTokens} token）放不下，它将无法回复。请缩短${what.zh}，或在“全部设置”的“模型”里调高“提示词上限”。`,
          `The persona is too long${there} for the ${maxInputTokens} tokens of ${name}'s prompt, so it cannot reply. Shorten ${what}, or raise "Largest prompt" under Model in Settings.`,
        );
      }
    }
  }
  return null;
}

/** The loader lets these pass, and the persona then does without them unremarked. */
function lostReferences(before: Config, after: Config): Text[] {
  const lostIn = (config: Config): Reference[] =>
    [config.persona, ...config.characters.bindings]
      .flatMap((named) => referencesOf(named, config))
      .filter(({ isDefined }) => !isDefined);
  const known = lostIn(before).map(({ path }) => path);
  return lostIn(after)
    .filter(({ path }) => !known.includes(path))
    .map(({ path }) => {
      const { zh, en } = labelOf(path.split("."));
      return t(
        `没有“${zh}”，所以用不上它。请添加它，或改正名字。`,
        `There is no "${en}" to use. Add it, or correct the name.`,
      );
    });
}

/** Saves for the page, which is told in its own labels what is wrong, and at once of what is valid but cannot work. */
export async function saveAndCheck(context: Context, plan: Plan): Promise<{ outcome?: Text; warning?: Text }> {
  const before = context.config();
  await save(context, plan).catch((error) => {
    throw error instanceof InvalidEdit ? inPageWords(error) : error;
  });
  const after = context.config();
  const dead = context.isDemo ? [] : await Promise.all(deadAddresses(before, after));
  const warning = sentences(lackOfRoom(context), ...lostReferences(before, after), ...dead);
  if (warning.en) return { warning: sentences(t("已保存，但有问题。", "Saved, but there is a problem."), warning) };
  const waits = needRestart(before, after).length > 0 && needRestart(context.home.config, after).length > 0;
  return {
    outcome: waits
      ? t("已保存，重启后生效。", "Saved. It takes effect at a restart.")
      : t("已保存，立即生效。", "Saved, and in effect."),
  };
}
