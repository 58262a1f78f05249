import { createHash } from "node:crypto";
import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import type { Dispatcher } from "undici";
import { type Clock, SECOND } from "../../src/clock.js";
import {
  type Completion,
  type Embedder,
  type Endpoint,
  type Model,
  type ModelRequest,
  PURPOSES,
} from "../../src/model/port.js";
import { openConnections } from "./connections.js";
import { embeddingsUrl, toEmbedded } from "./embeddings.js";
import { exchange } from "./exchange.js";
import { type Reason, toFailure } from "./failures.js";
import type { EndpointOptions, ModelOptions } from "./options.js";
import { completionsUrl, toBody, toHeaders } from "./request.js";
import { toCompletion } from "./response.js";

export { completionsUrl, type EndpointOptions, type ModelOptions };

/** A reply waits for its query's embedding, and can do without it. */
const MAX_EMBEDDING_SECONDS = 5;

/** The half of an endpoint that the core never sees. */
interface Target {
  options: EndpointOptions;
  url: URL;
  connections?: Promise<Dispatcher | undefined>;
}

function toEndpoint({ options, url }: Target): Endpoint {
  const { name, apiKey, maxInputTokens, maxOutputTokens, prices } = options;
  const hash = createHash("sha256").update([url.href, name, apiKey].join("\n")).digest("hex");
  return { id: hash.slice(0, 16), name, maxInputTokens, maxOutputTokens, prices };
}

function unsent(reason: Reason): Completion {
  return { status: null, usage: null, failure: toFailure(reason) };
}

/**
 * A client for OpenAI-compatible chat endpoints. `complete` takes the very objects that `route` returns, since two
 * endpoints with one id may differ in their settings. `close` ends the calls in flight and sends no more.
 */
export function createModel(options: ModelOptions, { clock }: { clock: Clock }): Model & { close(): Promise<void> } {
  const targets = new Map<Endpoint, Target>();
  const limit = pLimit(options.concurrency);
  // Its own slot, so that consolidation never keeps a reply waiting.
  const background = pLimit(1);
  let isClosed = false;

  function register(endpointOptions: EndpointOptions): Endpoint {
    const target = { options: endpointOptions, url: new URL(completionsUrl(endpointOptions.baseUrl)) };
    const endpoint = toEndpoint(target);
    targets.set(endpoint, target);
    return endpoint;
  }

  const main = options.main && register(options.main);
  const fallbacks = options.fallbacks.map(register);
  const routes = new Map(
    PURPOSES.map((purpose) => {
      const own = options.routes[purpose];
      return [purpose, main && [own ? register(own) : main, ...fallbacks]];
    }),
  );

  async function send(target: Target, request: ModelRequest): Promise<Completion> {
    const { url, options } = target;
    if (!isClosed) target.connections ??= openConnections(url, options.proxy);
    const dispatcher = await target.connections;
    if (isClosed) return unsent("withdrawn");
    if (!dispatcher) return unsent("badProxy");

    const headers = toHeaders(options, request);
    const body = toBody(options, request.messages);
    const timeoutMs = options.timeoutSeconds * SECOND;
    const outcome = await exchange(dispatcher, { url, headers, body, timeoutMs, signal: request.signal }, clock);
    return "failure" in outcome ? { ...outcome, usage: null } : toCompletion(outcome, options.provider, clock.now());
  }

  async function complete(request: ModelRequest): Promise<Completion> {
    const { endpoint, signal } = request;
    const target = targets.get(endpoint);
    if (!target) return unsent("unknownEndpoint");
    if (signal.aborted) return unsent("withdrawn");

    // Any number of calls may share a signal, and each removes its own listener.
    setMaxListeners(0, signal);
    return new Promise((resolve) => {
      const leaveQueue = (): void => resolve(unsent("withdrawn"));
      signal.addEventListener("abort", leaveQueue);
      (request.purpose === "control" || request.purpose === "reply" ? limit : background)(() => {
        signal.removeEventListener("abort", leaveQueue);
        const completion = send(target, request);
        resolve(completion);
        return completion;
      });
    });
  }

  function embedderFor(embeddings: EndpointOptions): Embedder {
    const target: Target = { options: embeddings, url: new URL(embeddingsUrl(embeddings.baseUrl)) };
    const endpoint = { ...toEndpoint(target), maxOutputTokens: 0 };
    targets.set(endpoint, target);
    return {
      endpoint,
      async embed(input, signal) {
        if (!isClosed) target.connections ??= openConnections(target.url, embeddings.proxy);
        const dispatcher = await target.connections;
        if (isClosed || !dispatcher)
          return { status: null, usage: null, failure: toFailure(isClosed ? "withdrawn" : "badProxy") };
        const body = JSON.stringify({
          model: embeddings.name,
          input: input.map((text) => text.toWellFormed()),
          encoding_format: "float",
        });
        const headers = toHeaders(embeddings, { purpose: "embedding" });
        const timeoutMs = Math.min(embeddings.timeoutSeconds, MAX_EMBEDDING_SECONDS) * SECOND;
        const outcome = await exchange(dispatcher, { url: target.url, headers, body, timeoutMs, signal }, clock);
        return "failure" in outcome
          ? { ...outcome, usage: null }
          : toEmbedded(outcome, input.length, embeddings.provider, clock.now());
      },
    };
  }

  async function close(): Promise<void> {
    isClosed = true;
    await Promise.all([...targets.values()].map(async ({ connections }) => (await connections)?.destroy()));
  }

  const embedder = options.embeddings && embedderFor(options.embeddings);
  return { route: (purpose) => routes.get(purpose) ?? [], embedder: () => embedder, complete, close };
}
