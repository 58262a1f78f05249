import { WebSocket } from "ws";
import { z } from "zod";
import { type Clock, DAY, SECOND, type Text, verbatim } from "../../src/base/index.js";
import { parseJson } from "../../src/model/index.js";
import { maybe } from "./fields.js";
import { CAUSES } from "./reasons.js";

/** A larger frame is skipped unread. */
export const MAX_FRAME_BYTES = 256 * 1024;
/** A larger frame is not even received, and ends the connection. */
export const MAX_PAYLOAD_BYTES = 4 * 1024 * 1024;
const OPENING_MS = 20 * SECOND;

export const OP = { dispatch: 0, beat: 1, identify: 2, resume: 6, reconnect: 7, invalid: 9, hello: 10, ack: 11 };

const frame = z.object({ op: z.int(), d: z.unknown().optional(), s: maybe(z.int()), t: maybe(z.string()) });
const hello = z.object({ heartbeat_interval: z.number().min(SECOND).max(DAY) });

export type Frame = z.infer<typeof frame>;

export function decodeFrame(bytes: Buffer): Frame | undefined {
  return bytes.length > MAX_FRAME_BYTES ? undefined : frame.safeParse(parseJson(bytes.toString())).data;
}

export interface Ending {
  cause: Text;
  /** The close code, if it was QQ that closed. */
  code?: number;
  /** Resuming this session cannot work. */
  isSessionOver?: boolean;
}

export interface LinkUser {
  /** The identify or resume frame. */
  greeting: object;
  /** The sequence number for a heartbeat. */
  seq(): number | null;
  /** Returns whether the session is open by now. */
  dispatch(frame: Frame): boolean;
  badFrame(): void;
}

/** One socket to the gateway: its greeting, its heartbeat and how it ended. */
export class Link {
  readonly ended: Promise<Ending>;
  readonly #socket: WebSocket;
  readonly #clock: Clock;
  readonly #user: LinkUser;
  #ending: Ending | undefined;
  #openingTimer: unknown;
  #beatTimer: unknown;
  #awaitsAck = false;

  constructor(url: string, clock: Clock, user: LinkUser) {
    this.#clock = clock;
    this.#user = user;
    this.#socket = new WebSocket(url, { maxPayload: MAX_PAYLOAD_BYTES, perMessageDeflate: false });
    this.#socket.on("message", (bytes: Buffer) => this.#ending || this.#hear(bytes));
    this.#socket.on("error", ({ code }: NodeJS.ErrnoException) => {
      // A resume would only be sent the same frame again.
      const isTooLarge = code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH";
      if (isTooLarge) user.badFrame();
      this.end({ cause: code ? verbatim(code) : CAUSES.handshake, isSessionOver: isTooLarge });
    });
    this.ended = new Promise((resolve) => {
      this.#socket.on("close", (code) => {
        clock.clearTimeout(this.#openingTimer);
        clock.clearTimeout(this.#beatTimer);
        resolve(this.#ending ?? { cause: CAUSES.closed(code), code });
      });
    });
    this.#awaitOpening();
  }

  /** Sends no close frame, so that QQ has no reason to end the session. */
  end(ending: Ending): void {
    this.#ending ??= ending;
    this.#socket.terminate();
  }

  #awaitOpening(): void {
    this.#openingTimer = this.#clock.setTimeout(() => this.end({ cause: CAUSES.noSession }), OPENING_MS);
  }

  #hear(bytes: Buffer): void {
    const frame = decodeFrame(bytes);
    if (!frame) this.#user.badFrame();
    else if (frame.op === OP.hello) this.#greet(frame.d);
    else if (frame.op === OP.ack) this.#awaitsAck = false;
    else if (frame.op === OP.reconnect) this.end({ cause: CAUSES.reconnectAsked });
    else if (frame.op === OP.invalid) this.end({ cause: CAUSES.sessionRefused, isSessionOver: true });
    else if (frame.op === OP.dispatch) {
      this.#clock.clearTimeout(this.#openingTimer);
      if (!this.#user.dispatch(frame)) this.#awaitOpening();
    }
  }

  #greet(data: unknown): void {
    if (this.#beatTimer !== undefined) return;
    this.#socket.send(JSON.stringify(this.#user.greeting));
    this.#beatAfter(hello.safeParse(data).data?.heartbeat_interval ?? 30 * SECOND);
  }

  #beatAfter(intervalMs: number): void {
    this.#beatTimer = this.#clock.setTimeout(() => {
      if (this.#awaitsAck) return this.end({ cause: CAUSES.heartbeatUnanswered });
      this.#awaitsAck = true;
      this.#socket.send(JSON.stringify({ op: OP.beat, d: this.#user.seq() }));
      this.#beatAfter(intervalMs);
    }, intervalMs);
  }
}
