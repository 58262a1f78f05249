import { completionsUrl, createModel } from "../../adapters/model/client.js";
import { embeddingsUrl } from "../../adapters/model/embeddings.js";
import { type EndpointConfig, endpointsOf } from "../../config/model.js";
import { systemClock } from "../../src/clock.js";
import { type Spend, usedBy } from "../../src/model/budget.js";
import type { Endpoint, Failure } from "../../src/model/port.js";
import type { Home } from "../home.js";
import { EMBEDDING_TRIAL_TOKENS, trialPrompt, tryEmbedder, tryEndpoint } from "../try-endpoint.js";

/** One paid call that `doctor` is about to make. */
export interface Trial {
  /** The model, its address without a query, and its place in the config unless it is the main one. */
  label: string;
  /** An estimate, with the longest answer allowed. */
  most: Spend;
  run(): Promise<Failure | null>;
}

/** One for each endpoint under `model`. Those that are the same in every setting share the first's. */
export function planTrials(home: Home): Trial[] {
  const distinct = new Map<string, [path: PropertyKey[], options: EndpointConfig]>();
  for (const [path, options] of endpointsOf(home.config.model)) {
    const key = JSON.stringify([path[0] === "embeddings", options]);
    if (!distinct.has(key)) distinct.set(key, [path, options]);
  }
  return [...distinct.values()].map(([path, options]) => toTrial(home, path, options));
}

function toTrial(home: Home, path: PropertyKey[], options: EndpointConfig): Trial {
  const embeddings = path[0] === "embeddings" ? options : undefined;
  const model = createModel(
    { main: options, embeddings, fallbacks: [], routes: {}, concurrency: 1 },
    { clock: systemClock },
  );
  const embedder = model.embedder?.();
  const chat = model.route("control")[0] as Endpoint;
  const { origin, pathname } = new URL((embedder ? embeddingsUrl : completionsUrl)(options.baseUrl));
  const place = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("");
  return {
    label: `${options.name} at ${origin}${pathname}${place && ` (model${place})`}`,
    most: embedder
      ? usedBy(embedder.endpoint, EMBEDDING_TRIAL_TOKENS, null)
      : usedBy(chat, trialPrompt(home, chat).tokens, null),
    run: () => (embedder ? tryEmbedder(home, embedder) : tryEndpoint(home, model, chat)).finally(() => model.close()),
  };
}

export function costOf(trials: readonly Trial[]): string {
  const total = (part: keyof Spend): number => trials.reduce((sum, { most }) => sum + most[part], 0);
  const price = total("cost") > 0 ? ` (${total("cost").toFixed(4)} where you have set prices)` : "";
  return `Paid calls, one to each endpoint: ${trials.length}, for up to about ${total("tokens")} tokens${price}.`;
}
