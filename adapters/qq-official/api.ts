import type { Dispatcher } from "undici";
import { z } from "zod";
import { SECOND, type Text, verbatim } from "../../src/base/index.js";
import { parseJson } from "../../src/model/index.js";
import { exchange } from "../http/exchange.js";
import type { Context } from "./context.js";
import { maybe } from "./fields.js";
import { ADDRESS_NOT_ALLOWED, BAD_CREDENTIALS, callFailed, type Problem } from "./problems.js";
import { CAUSES } from "./reasons.js";

export const CALL_MS = 15 * SECOND;
const MAX_ANSWER_BYTES = 64 * 1024;

export interface Response {
  kind: "response";
  status: number;
  /** From `code` and `err_code`, which may differ. Empty when there is no error. */
  codes: number[];
  trace: string | undefined;
  body: unknown;
}

/** `unwritten` proves that no byte of the request left. `lost` proves nothing. */
export type Answer = Response | { kind: "unwritten" | "lost"; cause: Text };

const code = maybe(z.union([z.number(), z.string()]).transform(Number));
const traceId = maybe(z.string().regex(/^[\w-]{1,64}$/));
const envelope = z.object({ code, err_code: code, trace_id: traceId }).catch({});

function toResponse(status: number, traceHeader: unknown, text: string): Response {
  const body = parseJson(text);
  const { code, err_code, trace_id } = envelope.parse(body);
  const codes = [...new Set([code, err_code])].flatMap((one) => (one === undefined || one === 0 ? [] : one));
  return { kind: "response", status, codes, trace: trace_id ?? traceId.parse(traceHeader), body };
}

/** Safe to show. QQ's own message is left out, as it may quote what was sent. */
export function detailsOf(answer: Answer): Text {
  if (answer.kind !== "response") return answer.cause;
  return CAUSES.response(answer.status, answer.codes, answer.trace ?? null);
}

/** QQ issues a new token only in the old one's last minute. Asking sooner returns the same one. */
const RENEW_BEFORE_MS = 45 * SECOND;
const WRONG_SECRET = 100016;
const TOKEN_EXPIRED = 11244;
const UNLISTED_ADDRESS = 11298;

const grant = z.object({ access_token: z.string().regex(/^[!-~]+$/), expires_in: z.coerce.number().positive() });
const gateway = z.object({ url: z.url({ protocol: /^wss?$/ }).refine((url) => !url.includes("#")) });

const hasCode = (answer: Answer, code: number): boolean => answer.kind === "response" && answer.codes.includes(code);

/** It comes under HTTP 401, like an expired token, but a new token does not cure it. */
export function refusesAddress(answer: Answer): boolean {
  return hasCode(answer, UNLISTED_ADDRESS);
}

export function refusesToken(answer: Answer): boolean {
  if (refusesAddress(answer)) return false;
  return hasCode(answer, TOKEN_EXPIRED) || (answer.kind === "response" && answer.status === 401);
}

/** QQ's HTTP API, and the access token that it and the gateway need. */
export class Api {
  readonly #context: Context;
  readonly #dispatcher: Dispatcher;
  #held: { token: string; expiresAt: number } | undefined;
  #renewing: Promise<string | Problem> | undefined;

  constructor(context: Context, dispatcher: Dispatcher) {
    this.#context = context;
    this.#dispatcher = dispatcher;
  }

  /** Renews it when it is about to expire. Callers that come meanwhile share that one request. */
  async token(): Promise<string | Problem> {
    if (this.#held && this.#context.clock.now() < this.#held.expiresAt - RENEW_BEFORE_MS) return this.#held.token;
    this.#renewing ??= this.#renew().finally(() => {
      this.#renewing = undefined;
    });
    return this.#renewing;
  }

  /** For a token that QQ has refused. */
  discard(token: string): void {
    if (this.#held?.token === token) this.#held = undefined;
  }

  async call(token: string, path: string, body?: object): Promise<Answer> {
    const answer = await this.#request(this.#context.options.apiUrl, path, body, token);
    if (refusesToken(answer)) this.discard(token);
    return answer;
  }

  async gatewayUrl(token: string): Promise<string | Problem> {
    const answer = await this.call(token, "/gateway");
    if (refusesAddress(answer)) return ADDRESS_NOT_ALLOWED;
    const url = answer.kind === "response" ? gateway.safeParse(answer.body).data?.url : undefined;
    return url ?? callFailed("apiUrl", detailsOf(answer));
  }

  /** Ends the calls in flight, and fails any later one as unwritten. */
  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  async #renew(): Promise<string | Problem> {
    const { clock, options } = this.#context;
    const askedAt = clock.now();
    const keys = { appId: options.appId, clientSecret: options.secret };
    const answer = await this.#request(options.tokenUrl, "/app/getAppAccessToken", keys);
    // Errors come under HTTP 200, so only the body tells.
    const granted = answer.kind === "response" ? grant.safeParse(answer.body).data : undefined;
    if (granted) this.#held = { token: granted.access_token, expiresAt: askedAt + granted.expires_in * SECOND };
    if (this.#held && (granted || clock.now() < this.#held.expiresAt)) return this.#held.token;
    if (hasCode(answer, WRONG_SECRET)) return BAD_CREDENTIALS;
    return refusesAddress(answer) ? ADDRESS_NOT_ALLOWED : callFailed("tokenUrl", detailsOf(answer));
  }

  /** One request, never repeated or redirected. A body is posted as JSON, and without one it is a GET. */
  async #request(origin: string, path: string, body?: object, token?: string): Promise<Answer> {
    const headers = { "content-type": "application/json", ...(token && { authorization: `QQBot ${token}` }) };
    const reply = await exchange(
      this.#dispatcher,
      { origin, path, headers, body: body && JSON.stringify(body) },
      { maxBytes: MAX_ANSWER_BYTES, timeout: { clock: this.#context.clock, ms: CALL_MS } },
    );
    if (reply.kind !== "answered")
      return { kind: reply.kind, cause: reply.code ? verbatim(reply.code) : CAUSES[reply.why] };
    return toResponse(reply.status, reply.headers["x-tps-trace-id"], reply.body.toString());
  }
}
