import { hash } from "node:crypto";
import type { Dispatcher } from "undici";
import { type Clock, SECOND } from "../../src/base/index.js";
import type { Endpoint, Failure } from "../../src/ports/index.js";
import { openConnections } from "../http/connections.js";
import { exchange, type Unanswered } from "../http/exchange.js";
import { type Reason, toFailure } from "./failures.js";
import type { EndpointOptions } from "./request.js";

const MAX_BODY_BYTES = 4 * 1024 * 1024;

/** Only a request that was never written is sure not to be billed. */
const REASONS: Record<Unanswered["kind"], Record<Unanswered["why"], Reason>> = {
  unwritten: { cancelled: "withdrawn", timedOut: "unreachable", broke: "unreachable", tooLarge: "tooLarge" },
  lost: { cancelled: "abandoned", timedOut: "timedOut", broke: "disconnected", tooLarge: "tooLarge" },
};

export type Outcome =
  { status: number; retryAfter?: string; body: string } | { status: number | null; failure: Failure };

/** One endpoint, with the half of it that the core never sees. */
export interface Caller {
  endpoint: Endpoint;
  options: EndpointOptions;
  post(request: {
    headers: Record<string, string>;
    body: string | Buffer;
    signal: AbortSignal;
    /** Shortens the endpoint's timeout. */
    maxSeconds?: number;
  }): Promise<Outcome>;
  /** Ends the calls in flight, and sends no more. */
  close(): Promise<void>;
}

export function createCaller(options: EndpointOptions, address: string, clock: Clock): Caller {
  const { name, apiKey, maxInputTokens, maxOutputTokens, prices, proxy, timeoutSeconds } = options;
  const url = new URL(address);
  const id = hash("sha256", [url.href, name, apiKey].join("\n")).slice(0, 16);
  const revision = hash("sha256", JSON.stringify({ ...options, prices: undefined })).slice(0, 16);
  let connections: Promise<Dispatcher | undefined> | undefined;
  let isClosed = false;
  return {
    endpoint: { id, revision, name, maxInputTokens, maxOutputTokens, prices },
    options,
    async post({ headers, body, signal, maxSeconds = timeoutSeconds }) {
      if (!isClosed) connections ??= openConnections(url, proxy);
      const dispatcher = await connections;
      if (isClosed || !dispatcher) return { status: null, failure: toFailure(isClosed ? "withdrawn" : "badProxy") };
      const request = { origin: url.origin, path: url.pathname + url.search, headers, body };
      const timeout = { clock, ms: Math.min(timeoutSeconds, maxSeconds) * SECOND };
      const reply = await exchange(dispatcher, request, { maxBytes: MAX_BODY_BYTES, timeout, signal });
      if (reply.kind !== "answered")
        return { status: reply.status, failure: toFailure(REASONS[reply.kind][reply.why], reply.status, reply.code) };
      return {
        status: reply.status,
        retryAfter: reply.headers["retry-after"]?.toString(),
        body: reply.body.toString(),
      };
    },
    async close() {
      isClosed = true;
      await (await connections)?.destroy();
    },
  };
}
