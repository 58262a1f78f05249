import { createHmac, hash, randomUUID } from "node:crypto";
import { stringify } from "lossless-json";
import { Agent } from "undici";
import { z } from "zod";
import { MINUTE, SECOND } from "../../../src/base/index.js";
import { exchange } from "../../http/exchange.js";
import { dataOf, digits, parseExact } from "../fields.js";
import type { Context } from "../surface.js";
import { label } from "./events.js";
import type { Trouble } from "./feed.js";
import { FIXES, OUTAGES } from "./problems.js";

const ORIGIN = "https://live-open.biliapi.com";
const TIMEOUT_MS = 10 * SECOND;
const MAX_ANSWER_BYTES = 1024 * 1024;

const answer = z.object({ code: z.string().transform(Number), data: z.unknown().optional() });

/** One signed call to the open platform. Null if no readable answer came. */
async function callOpen(
  { clock, origin }: Context,
  keys: OpenOptions,
  action: "start" | "heartbeat" | "end",
  fields: Record<string, string | bigint>,
): Promise<z.infer<typeof answer> | null> {
  const body = `${stringify(fields)}`;
  const headers = { ...sign(keys, body, clock.now()), accept: "application/json", "content-type": "application/json" };
  const dispatcher = new Agent();
  const reply = await exchange(
    dispatcher,
    { origin: new URL(origin ?? ORIGIN).origin, path: `/v2/app/${action}`, headers, body },
    { maxBytes: MAX_ANSWER_BYTES, timeout: { clock, ms: TIMEOUT_MS } },
  );
  await dispatcher.destroy();
  if (reply.kind !== "answered") return null;
  return answer.safeParse(parseExact(new TextDecoder().decode(reply.body))).data ?? null;
}

function sign({ accessKeyId, accessKeySecret }: OpenOptions, body: string, now: number): Record<string, string> {
  const signed = {
    "x-bili-accesskeyid": accessKeyId,
    "x-bili-content-md5": hash("md5", body),
    "x-bili-signature-method": "HMAC-SHA256",
    "x-bili-signature-nonce": randomUUID(),
    "x-bili-signature-version": "1.0",
    "x-bili-timestamp": String(Math.floor(now / SECOND)),
  };
  const lines = Object.entries(signed).map(([name, value]) => `${name}:${value}`);
  return { ...signed, authorization: createHmac("sha256", accessKeySecret).update(lines.join("\n")).digest("hex") };
}

const HEARTBEAT_MS = 20 * SECOND;
const EXPIRED = 7003;

const REFUSALS = new Map<number, Trouble>([
  [4001, { cause: OUTAGES.unknownKey, fix: FIXES.correctKey }],
  [4002, { cause: OUTAGES.badSignature, fix: FIXES.correctSecret }],
  [4003, { cause: OUTAGES.wrongTime, fix: FIXES.setClock }],
  [4007, { cause: OUTAGES.addressBarred, fix: FIXES.allowAddress }],
  [5004, { cause: OUTAGES.roomBarred, fix: FIXES.allowRoom }],
  [7007, { cause: OUTAGES.badIdentityCode, fix: FIXES.correctCode }],
  [7010, { cause: OUTAGES.tooManyConnections, fix: FIXES.closeOthers, retryMs: MINUTE }],
  [8002, { cause: OUTAGES.noSuchProject, fix: FIXES.correctApp }],
]);

export interface OpenOptions {
  accessKeyId: string;
  accessKeySecret: string;
  /** Decimal digits. */
  appId: string;
  /** The streamer's identity code. */
  code: string;
}

const link = z.url({ protocol: /^wss?$/ }).regex(/^[^#]*$/);
const grant = z
  .object({
    game_info: z.object({ game_id: z.string() }),
    websocket_info: z.object({ auth_body: z.string(), wss_link: z.tuple([link], link) }),
    anchor_info: z.object({ room_id: digits, uname: label.catch(""), open_id: z.string().catch("") }),
  })
  .transform(({ game_info, websocket_info, anchor_info }) => ({
    /** Empty for a kind of project that needs neither heartbeats nor an end. */
    id: game_info.game_id,
    auth: websocket_info.auth_body,
    urls: websocket_info.wss_link,
    roomId: anchor_info.room_id,
    streamer: anchor_info.uname,
    streamerId: anchor_info.open_id,
  }));

export type Grant = z.infer<typeof grant>;

/** The open platform's leave to hear a room, which lasts only while it is renewed. */
export class OpenSession {
  readonly #context: Context;
  readonly #options: OpenOptions;
  readonly #onExpired: () => void;
  #grant: Grant | undefined;
  #timer: unknown;

  constructor(context: Context, options: OpenOptions, onExpired: () => void) {
    this.#context = context;
    this.#options = options;
    this.#onExpired = onExpired;
  }

  get grant(): Grant | undefined {
    return this.#grant;
  }

  /** Ends the one before, as a room may hold only so many. */
  async begin(): Promise<Grant | Trouble> {
    await this.end();
    const { code, appId } = this.#options;
    const answer = await callOpen(this.#context, this.#options, "start", { code, app_id: BigInt(appId) });
    if (!answer) return { cause: OUTAGES.openUnanswered };
    this.#grant = dataOf(answer, grant);
    if (!this.#grant) return REFUSALS.get(answer.code) ?? { cause: OUTAGES.openUseless(answer.code) };
    if (this.#grant.id !== "") this.#renewLater(this.#grant.id);
    return this.#grant;
  }

  /** The platform says that a session is over. */
  expire(id: string): void {
    if (id !== this.#grant?.id) return;
    this.#forget();
    this.#onExpired();
  }

  async end(): Promise<void> {
    const id = this.#grant?.id;
    this.#forget();
    if (id) await callOpen(this.#context, this.#options, "end", { app_id: BigInt(this.#options.appId), game_id: id });
  }

  #forget(): void {
    this.#grant = undefined;
    this.#context.clock.clearTimeout(this.#timer);
  }

  #renewLater(id: string): void {
    this.#timer = this.#context.clock.setTimeout(async () => {
      this.#renewLater(id);
      const answer = await callOpen(this.#context, this.#options, "heartbeat", { game_id: id });
      if (answer?.code === EXPIRED) this.expire(id);
    }, HEARTBEAT_MS);
  }
}
