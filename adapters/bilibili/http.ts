import { brotliDecompressSync, unzipSync } from "node:zlib";
import pLimit from "p-limit";
import { Agent } from "undici";
import { z } from "zod";
import { type Clock, CodedText, SECOND, verbatim } from "../../src/base/index.js";
import { type Answered, exchange } from "../http/exchange.js";
import { type Cookies, cookiesOf } from "./credentials.js";
import { dataOf, parseExact } from "./fields.js";
import type { BilibiliOptions } from "./options.js";
import { CAUSES } from "./reasons.js";
import type { Answer, Call } from "./surface.js";

const TIMEOUT_MS = 15 * SECOND;
const MAX_BODY_BYTES = 4 * 1024 * 1024;
const GZIP_START = "1f8b";
const USER_AGENT =
  "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150.0.0.0 Safari/537.36";

/** Each host, and the page that calls it. No other host is ever asked. */
export const HOSTS = {
  passport: ["https://passport.bilibili.com", "https://www.bilibili.com"],
  game: ["https://passport.biligame.com", "https://www.bilibili.com"],
  www: ["https://www.bilibili.com", "https://www.bilibili.com"],
  api: ["https://api.bilibili.com", "https://www.bilibili.com"],
  vc: ["https://api.vc.bilibili.com", "https://message.bilibili.com"],
  live: ["https://api.live.bilibili.com", "https://live.bilibili.com"],
} as const satisfies Record<Call["host"] | "game", unknown>;

export interface SiteRequest {
  host: keyof typeof HOSTS;
  /** With its query. */
  path: string;
  cookies: Cookies;
  /** Makes it a POST. */
  form?: Record<string, string>;
}

export type Reply =
  /** `answer` is missing unless the body is one of the website's usual answers. */
  | { kind: "answered"; status: number; body: string; answer?: Answer; cookies: Cookies }
  /** `unwritten`: no byte of the request left this computer. `withheld`: it was not even tried. */
  | { kind: "unwritten" | "withheld" | "lost"; cause: CodedText };

const answer = z.object({
  code: z
    .string()
    .regex(/^-?\d+$/)
    .transform(Number),
  message: z.string().nullish(),
  msg: z.string().nullish(),
  data: z.unknown().optional(),
});

/** One request at a time, a second apart, never repeated or redirected. */
export class Http {
  readonly userAgent: string;
  readonly #origin: string | undefined;
  readonly #clock: Clock;
  readonly #spacingMs: number;
  readonly #agent = new Agent();
  readonly #inTurn = pLimit(1);
  #wake: (() => void) | undefined;
  #freeAt = 0;

  constructor({ origin, userAgent = USER_AGENT }: BilibiliOptions, clock: Clock, spacingMs = origin ? 0 : SECOND) {
    this.userAgent = userAgent;
    this.#origin = origin && new URL(origin).origin;
    this.#clock = clock;
    this.#spacingMs = spacingMs;
  }

  /** `prepare` runs when its turn comes, so that it sees the latest cookies and pauses. It may give a reason not to. */
  ask(prepare: () => SiteRequest | CodedText, react?: (reply: Reply) => void): Promise<Reply> {
    return this.#inTurn(async () => {
      await this.rest(Math.min(this.#freeAt - this.#clock.now(), this.#spacingMs));
      const request = this.#agent.destroyed ? CAUSES.stopped : prepare();
      if (request instanceof CodedText) return { kind: "withheld", cause: request };
      const reply = await this.#exchange(request);
      this.#freeAt = this.#clock.now() + this.#spacingMs;
      react?.(reply);
      return reply;
    });
  }

  /** Cut short by `close`. */
  async rest(ms: number): Promise<void> {
    if (ms <= 0 || this.#agent.destroyed) return;
    let timer: unknown;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      timer = this.#clock.setTimeout(resolve, ms);
    });
    this.#clock.clearTimeout(timer);
  }

  /** Ends the request in flight, and withholds all others. */
  async close(): Promise<void> {
    this.#wake?.();
    await this.#agent.destroy();
  }

  async #exchange({ host, path, cookies, form }: SiteRequest): Promise<Reply> {
    const [origin, page] = HOSTS[host];
    const cookie = Object.entries(cookies).map(([name, value]) => `${name}=${value}`);
    const headers = {
      "user-agent": this.userAgent,
      origin: page,
      referer: `${page}/`,
      cookie: cookie.join("; ") || undefined,
      "content-type": form && "application/x-www-form-urlencoded",
    };
    const reply = await exchange(
      this.#agent,
      { origin: this.#origin ?? origin, path, headers, body: form && new URLSearchParams(form).toString() },
      { maxBytes: MAX_BODY_BYTES, timeout: { clock: this.#clock, ms: TIMEOUT_MS } },
    );
    if (reply.kind !== "answered")
      return { kind: reply.kind, cause: reply.code ? verbatim(reply.code) : CAUSES[reply.why] };
    const body = new TextDecoder().decode(inflated(reply));
    const set = cookiesOf([reply.headers["set-cookie"] ?? []].flat());
    return { kind: "answered", status: reply.status, body, answer: answerOf(body), cookies: set };
  }
}

/** Pages come compressed, though no request allows it. One that is broken or grows too large reads as empty. */
function inflated({ headers, body }: Answered): Buffer {
  const encoding = headers["content-encoding"];
  const limit = { maxOutputLength: MAX_BODY_BYTES };
  try {
    if (encoding === "br") return brotliDecompressSync(body, limit);
    return encoding === "deflate" || body.toString("hex", 0, 2) === GZIP_START ? unzipSync(body, limit) : body;
  } catch {
    return Buffer.alloc(0);
  }
}

function answerOf(body: string): Answer | undefined {
  const { data: parsed } = answer.safeParse(parseExact(body));
  return parsed && { code: parsed.code, message: parsed.message || parsed.msg || "", data: parsed.data };
}

export function dataIn<T>(reply: Reply, schema: z.ZodType<T>): T | undefined {
  return reply.kind === "answered" ? dataOf(reply.answer, schema) : undefined;
}

/** Why a reply was of no use, without any of the platform's text. */
export function causeOf(reply: Reply): CodedText {
  if (reply.kind !== "answered") return reply.cause;
  if (reply.status !== 200) return verbatim(`HTTP ${reply.status}`);
  return reply.answer?.code ? CAUSES.code(reply.answer.code) : CAUSES.unreadable;
}
