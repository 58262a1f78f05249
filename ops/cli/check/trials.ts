import { createModel } from "../../../adapters/model/client.js";
import { completionsUrl, embeddingsUrl } from "../../../adapters/model/request.js";
import type { Key } from "../../../config/draft.js";
import { type EndpointConfig, endpointsOf } from "../../../config/model.js";
import { systemClock, type Text, t, verbatim } from "../../../src/base/index.js";
import { type Spend, usedBy } from "../../../src/model/index.js";
import type { Endpoint } from "../../../src/ports/index.js";
import { EMBEDDING_TRIAL_TOKENS, type Finding, findForm, trialPrompt, tryEmbedder } from "../../eval/try-endpoint.js";
import type { Home } from "../../home/home.js";

/** One paid call that `doctor` is about to make. */
export interface Trial {
  /** The model, its address without a query, and its place in the config unless it is the main one. */
  label: Text;
  /** An estimate, with the longest answer allowed. */
  most: Spend;
  /** Under `model`, each place that has this endpoint. */
  paths: Key[][];
  run(): Promise<Finding>;
}

/** One for each endpoint under `model`. Those that are the same in every setting share the first's. */
export function planTrials(home: Home): Trial[] {
  const distinct = new Map<string, Trial>();
  for (const [path, options] of endpointsOf(home.config.model)) {
    const key = JSON.stringify([path[0] === "embeddings", options]);
    const same = distinct.get(key);
    if (same) same.paths.push(path);
    else distinct.set(key, toTrial(home, path, options));
  }
  return [...distinct.values()];
}

function toTrial(home: Home, path: Key[], options: EndpointConfig): Trial {
  const embeddings = path[0] === "embeddings" ? options : undefined;
  const model = createModel(
    { main: options, embeddings, fallbacks: [], routes: {}, concurrency: 1 },
    { clock: systemClock },
  );
  const embedder = model.embedder?.();
  const chat = model.route("control")[0] as Endpoint;
  const { origin, pathname } = new URL((embedder ? embeddingsUrl : completionsUrl)(options.baseUrl));
  const place = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`)).join("");
  return {
    label: t(
      `${options.name}，地址 ${origin}${pathname}${place && `（model${place}）`}`,
      `${options.name} at ${origin}${pathname}${place && ` (model${place})`}`,
    ),
    most: embedder
      ? usedBy(embedder.endpoint, EMBEDDING_TRIAL_TOKENS, null)
      : usedBy(chat, trialPrompt(home, chat).tokens, null),
    paths: [path],
    run: async () =>
      embedder
        ? { failure: await tryEmbedder(home, embedder).finally(() => model.close()) }
        : findForm(home, options, systemClock),
  };
}

export function costOf(trials: readonly Trial[]): Text {
  const total = (part: keyof Spend): number => trials.reduce((sum, { most }) => sum + most[part], 0);
  const price =
    total("cost") > 0
      ? t(
          `（设了价格的部分是 ${total("cost").toFixed(4)}）`,
          ` (${total("cost").toFixed(4)} where you have set prices)`,
        )
      : verbatim("");
  return t(
    `每个接口付费调用一次，共 ${trials.length} 次，最多约 ${total("tokens")} token${price.zh}。`,
    `Paid calls, one to each endpoint: ${trials.length}, for up to about ${total("tokens")} tokens${price}.`,
  );
}
