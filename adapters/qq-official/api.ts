import type { Dispatcher } from "undici";
import { z } from "zod";
import { SECOND } from "../../src/base/index.js";
import type { Context } from "./context.js";
import { type Answer, call, detailsOf } from "./http.js";
import { ADDRESS_NOT_ALLOWED, BAD_CREDENTIALS, callFailed, type Problem } from "./problems.js";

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
    const { clock, options } = this.#context;
    const answer = await call(this.#dispatcher, clock, { origin: options.apiUrl, path, token, body });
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
    const answer = await call(this.#dispatcher, clock, {
      origin: options.tokenUrl,
      path: "/app/getAppAccessToken",
      body: { appId: options.appId, clientSecret: options.secret },
    });
    // Errors come under HTTP 200, so only the body tells.
    const granted = answer.kind === "response" ? grant.safeParse(answer.body).data : undefined;
    if (granted) this.#held = { token: granted.access_token, expiresAt: askedAt + granted.expires_in * SECOND };
    if (this.#held && (granted || clock.now() < this.#held.expiresAt)) return this.#held.token;
    if (hasCode(answer, WRONG_SECRET)) return BAD_CREDENTIALS;
    return refusesAddress(answer) ? ADDRESS_NOT_ALLOWED : callFailed("tokenUrl", detailsOf(answer));
  }
}
