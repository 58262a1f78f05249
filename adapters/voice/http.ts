import type { Dispatcher } from "undici";
import { openConnections } from "../http/connections.js";
import { exchange } from "../http/exchange.js";
import { type Failed, failed } from "./engine.js";

/** Over a minute of speech at any usual sample rate. */
const MAX_BYTES = 8 * 1024 * 1024;
const CHECK_ENGINE = "Check its address in speech.engines, and that it is running.";

export interface Answer {
  status: number;
  body: Buffer;
}

/** An engine's HTTP API. No request is repeated or redirected. */
export class Http {
  readonly #base: URL;
  readonly #headers: Record<string, string>;
  readonly #connections: Promise<Dispatcher | undefined>;

  constructor(base: string, { apiKey, proxy }: { apiKey?: string; proxy?: string } = {}) {
    this.#base = new URL(base);
    this.#headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
    this.#connections = openConnections(this.#base, proxy);
  }

  /** Posts `json`, or without it makes a GET. */
  async call(path: string, signal: AbortSignal, json?: object): Promise<Answer | Failed> {
    const dispatcher = await this.#connections;
    if (!dispatcher) return failed("busy", "The proxy's address is not valid.", "Correct HTTP_PROXY or HTTPS_PROXY.");
    if (signal.aborted) return failed("busy", "The engine was busy for too long.", "Raise its timeoutSeconds.");
    const request = {
      origin: this.#base.origin,
      path: this.#base.pathname.replace(/\/+$/, "") + path,
      headers: this.#headers,
      body: json && JSON.stringify(json),
    };
    const reply = await exchange(dispatcher, request, { maxBytes: MAX_BYTES, signal });
    if (reply.kind === "answered") return reply;
    if (reply.kind === "unwritten") return failed("busy", "The engine could not be reached.", CHECK_ENGINE);
    if (reply.why === "tooLarge")
      return failed("broken", "The audio is over 8 MiB.", "Lower maxCharacters.", reply.status);
    return reply.why === "cancelled"
      ? failed("broken", "No audio came in time.", "Raise the engine's timeoutSeconds.")
      : failed("broken", "The connection to the engine broke.", CHECK_ENGINE);
  }

  async close(): Promise<void> {
    await (await this.#connections)?.destroy();
  }
}
