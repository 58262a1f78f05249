import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import type { Clock } from "../../src/base/index.js";
import {
  type Completion,
  type Embedder,
  type Endpoint,
  type Model,
  type ModelRequest,
  PURPOSES,
  type Purpose,
} from "../../src/ports/index.js";
import { type Caller, createCaller } from "./caller.js";
import { type Reason, toFailure } from "./failures.js";
import { completionsUrl, type EndpointOptions, embeddingsUrl, toBody, toHeaders } from "./request.js";
import { toCompletion, toEmbedded } from "./response.js";

export interface ModelOptions {
  /** Absent while no model is set. */
  main?: EndpointOptions;
  fallbacks: readonly EndpointOptions[];
  routes: Partial<Record<Purpose, EndpointOptions>>;
  embeddings?: EndpointOptions;
  /** The most calls in flight for turns, over all endpoints. Consolidation has one more. */
  concurrency: number;
}

/** A reply waits for its query's embedding, and can do without it. Nobody waits for a batch, which may load a model. */
const MAX_EMBEDDING_SECONDS = 5;

function unsent(reason: Reason): Completion {
  return { status: null, usage: null, failure: toFailure(reason) };
}

/**
 * A client for OpenAI-compatible chat endpoints. `complete` takes the very objects that `route` returns, since two
 * endpoints with one id may differ in their settings. `close` ends the calls in flight and sends no more.
 */
export function createModel(options: ModelOptions, { clock }: { clock: Clock }): Model & { close(): Promise<void> } {
  const callers = new Map<Endpoint, Caller>();
  const limit = pLimit(options.concurrency);
  // Its own slot, so that consolidation never keeps a reply waiting.
  const background = pLimit(1);

  function register(endpointOptions: EndpointOptions): Endpoint {
    const caller = createCaller(endpointOptions, completionsUrl(endpointOptions.baseUrl), clock);
    callers.set(caller.endpoint, caller);
    return caller.endpoint;
  }

  const main = options.main && register(options.main);
  const fallbacks = options.fallbacks.map(register);
  const routes = new Map(
    PURPOSES.map((purpose) => {
      const own = options.routes[purpose];
      return [purpose, main && [own ? register(own) : main, ...fallbacks]];
    }),
  );

  async function send({ options, post }: Caller, request: ModelRequest): Promise<Completion> {
    const body = toBody(options, request.messages);
    const outcome = await post({ headers: toHeaders(options, request), body, signal: request.signal });
    return toCompletion(outcome, options.provider, clock.now());
  }

  async function complete(request: ModelRequest): Promise<Completion> {
    const { endpoint, signal } = request;
    const caller = callers.get(endpoint);
    if (!caller) return unsent("unknownEndpoint");
    if (signal.aborted) return unsent("withdrawn");

    // Any number of calls may share a signal, and each removes its own listener.
    setMaxListeners(0, signal);
    return new Promise((resolve) => {
      const leaveQueue = (): void => resolve(unsent("withdrawn"));
      signal.addEventListener("abort", leaveQueue);
      (request.purpose === "control" || request.purpose === "reply" ? limit : background)(() => {
        signal.removeEventListener("abort", leaveQueue);
        const completion = send(caller, request);
        resolve(completion);
        return completion;
      });
    });
  }

  function embedderFor(embeddings: EndpointOptions): Embedder {
    const caller = createCaller({ ...embeddings, maxOutputTokens: 0 }, embeddingsUrl(embeddings.baseUrl), clock);
    callers.set(caller.endpoint, caller);
    return {
      endpoint: caller.endpoint,
      async embed(input, signal) {
        const body = JSON.stringify({
          model: embeddings.name,
          input: input.map((text) => text.toWellFormed()),
          encoding_format: "float",
        });
        const headers = toHeaders(embeddings, { purpose: "embedding" });
        const maxSeconds = input.length === 1 ? MAX_EMBEDDING_SECONDS : undefined;
        const outcome = await caller.post({ headers, body, signal, maxSeconds });
        return toEmbedded(outcome, input.length, embeddings.provider, clock.now());
      },
    };
  }

  async function close(): Promise<void> {
    await Promise.all([...callers.values()].map((caller) => caller.close()));
  }

  const embedder = options.embeddings && embedderFor(options.embeddings);
  return { route: (purpose) => routes.get(purpose) ?? [], embedder: () => embedder, complete, close };
}
