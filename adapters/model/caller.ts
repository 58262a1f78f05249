import { createHash } from "node:crypto";
import type { Dispatcher } from "undici";
import { type Clock, SECOND } from "../../src/clock.js";
import type { Endpoint } from "../../src/model/port.js";
import { openConnections } from "./connections.js";
import { exchange, type HttpRequest, type Outcome } from "./exchange.js";
import { toFailure } from "./failures.js";
import type { EndpointOptions } from "./options.js";

/** One endpoint, with the half of it that the core never sees. */
export interface Caller {
  endpoint: Endpoint;
  options: EndpointOptions;
  post(request: Pick<HttpRequest, "headers" | "body" | "signal">): Promise<Outcome>;
  /** Ends the calls in flight, and sends no more. */
  close(): Promise<void>;
}

export function createCaller(options: EndpointOptions, address: string, clock: Clock): Caller {
  const { name, apiKey, maxInputTokens, maxOutputTokens, prices, proxy, timeoutSeconds } = options;
  const url = new URL(address);
  const hash = createHash("sha256").update([url.href, name, apiKey].join("\n")).digest("hex");
  let connections: Promise<Dispatcher | undefined> | undefined;
  let isClosed = false;
  return {
    endpoint: { id: hash.slice(0, 16), name, maxInputTokens, maxOutputTokens, prices },
    options,
    async post(request) {
      if (!isClosed) connections ??= openConnections(url, proxy);
      const dispatcher = await connections;
      if (isClosed || !dispatcher) return { status: null, failure: toFailure(isClosed ? "withdrawn" : "badProxy") };
      return exchange(dispatcher, { ...request, url, timeoutMs: timeoutSeconds * SECOND }, clock);
    },
    async close() {
      isClosed = true;
      await (await connections)?.destroy();
    },
  };
}
