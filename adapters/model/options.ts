import type { Prices, Purpose } from "../../src/ports/index.js";

/** One model at one address, and the dialect that it speaks. */
export interface EndpointOptions {
  /** Settles the few error codes to which providers give different meanings. */
  provider?: string;
  baseUrl: string;
  /** Empty for an endpoint that takes none. */
  apiKey: string;
  name: string;
  json: "object" | "schema" | "none";
  outputCapField: "max_tokens" | "max_completion_tokens";
  maxInputTokens: number;
  maxOutputTokens: number;
  /** Sent only if given, since some models refuse any value but their own. */
  temperature?: number;
  /** Added to each request. Holds no output cap, as some providers refuse a request with two. */
  extraBody: Readonly<Record<string, unknown>>;
  timeoutSeconds: number;
  prices?: Prices;
  proxy?: string;
}

export interface ModelOptions {
  /** Absent while no model is set. */
  main?: EndpointOptions;
  fallbacks: readonly EndpointOptions[];
  routes: Partial<Record<Purpose, EndpointOptions>>;
  embeddings?: EndpointOptions;
  /** The most calls in flight for turns, over all endpoints. Consolidation has one more. */
  concurrency: number;
}
