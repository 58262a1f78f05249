import { z } from "zod";
import { MINUTE, SECOND } from "../../../src/clock.js";
import { digits } from "../fields.js";
import type { Context } from "../surface.js";
import { label } from "./events.js";
import type { Trouble } from "./feed.js";
import { callOpen, type OpenKeys } from "./open-api.js";

const HEARTBEAT_MS = 20 * SECOND;
const EXPIRED = 7003;

const REFUSALS = new Map<number, Trouble>([
  [4001, { cause: "it does not know the access key", fix: "Correct `accessKeyId`, and restart." }],
  [4002, { cause: "it rejected the signature", fix: "Correct `accessKeySecret`, and restart." }],
  [4003, { cause: "the request's time is wrong", fix: "Set this computer's clock, and restart." }],
  [4007, { cause: "this address is not allowed", fix: "Add this computer's address to the project's allow-list." }],
  [5004, { cause: "the project may not enter this room", fix: "Have the room allowed for the project." }],
  [7007, { cause: "it rejected the identity code", fix: "Put the streamer's current one in `code`, and restart." }],
  [
    7010,
    {
      cause: "the project has too many connections to this room",
      fix: "Close it wherever else it is open. One left by a crash lapses by itself. It is tried again each minute.",
      retryMs: MINUTE,
    },
  ],
  [8002, { cause: "the key has no such project", fix: "Correct `appId`, and restart." }],
]);

export interface OpenOptions extends OpenKeys {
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
    if (!answer) return { cause: "it did not answer" };
    this.#grant = answer.code === 0 ? grant.safeParse(answer.data).data : undefined;
    if (!this.#grant) return REFUSALS.get(answer.code) ?? { cause: `its answer was of no use, code ${answer.code}` };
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
