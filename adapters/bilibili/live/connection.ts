import { WebSocket } from "ws";
import { z } from "zod";
import { type Clock, SECOND, type Text, verbatim } from "../../../src/base/index.js";
import { parseExact } from "../fields.js";
import type { Handover } from "./handover.js";
import { encodePacket, MAX_BYTES, OP, parseFrame } from "./packets.js";
import { OUTAGES } from "./problems.js";

const JOIN_MS = 10 * SECOND;
const HEARTBEAT_MS = 30 * SECOND;

/** What it takes to join a room's socket. */
export interface Ticket {
  url: string;
  headers: Record<string, string>;
  auth: string;
}

interface Listener {
  joined(): void;
  command(body: Buffer): void;
}

const admitted = z.object({ code: z.literal("0") });

/** One socket to a room, from dialling to its close. */
export class Connection {
  /** Resolves to why it ended. */
  readonly ended: Promise<Text>;
  /** When a frame last came. */
  heardAt = 0;
  readonly #socket: WebSocket;
  readonly #clock: Clock;
  readonly #handover: Handover;
  readonly #listener: Listener;
  /** A paused socket still gives up what it had already read, which can inflate to thousands of messages. */
  readonly #unread: Buffer[] = [];
  #timer: unknown;
  #rest: Buffer | undefined;
  #isAnswered = true;
  #hasJoined = false;
  #cause: Text | undefined;

  constructor({ url, headers, auth }: Ticket, clock: Clock, handover: Handover, listener: Listener) {
    this.#clock = clock;
    this.#handover = handover;
    this.#listener = listener;
    this.#timer = clock.setTimeout(() => this.end(OUTAGES.noAnswer), JOIN_MS);
    this.#socket = new WebSocket(url, { headers, maxPayload: MAX_BYTES, perMessageDeflate: false })
      .on("open", () => this.#socket.send(encodePacket(OP.auth, auth)))
      .on("message", (frame: Buffer) => this.#receive(frame))
      .on("error", (error: NodeJS.ErrnoException) => this.end(error.code ? verbatim(error.code) : OUTAGES.handshake));
    this.ended = new Promise((resolve) => {
      this.#socket.on("close", () => {
        for (const frame of this.#unread.splice(0)) this.#read(frame);
        clock.clearTimeout(this.#timer);
        resolve(this.#cause ?? OUTAGES.closed);
      });
    });
  }

  end(cause: Text): void {
    this.#cause ??= cause;
    this.#socket.terminate();
  }

  #receive(frame: Buffer): void {
    this.heardAt = this.#clock.now();
    this.#isAnswered = true;
    if (this.#unread.push(frame) === 1) void this.#drain();
  }

  async #drain(): Promise<void> {
    for (let frame = this.#unread[0]; frame; frame = this.#unread[0]) {
      if (this.#handover.isFull) {
        this.#socket.pause();
        await this.#handover.room();
        this.#isAnswered = true;
      } else {
        this.#unread.shift();
        this.#read(frame);
      }
    }
    if (this.#socket.isPaused) this.#socket.resume();
  }

  #read(frame: Buffer): void {
    const { packets, bad, rest } = parseFrame(frame, this.#rest);
    this.#rest = rest;
    for (let count = 0; count < bad; count++) this.#handover.badInput();
    for (const { op, body } of packets) {
      if (op === OP.command) this.#listener.command(body);
      else if (op === OP.authReply && !this.#hasJoined) this.#join(body);
    }
  }

  #join(reply: Buffer): void {
    if (!admitted.safeParse(parseExact(reply.toString())).success) return void this.end(OUTAGES.tokenRefused);
    this.#hasJoined = true;
    this.#clock.clearTimeout(this.#timer);
    this.#beat();
    this.#listener.joined();
  }

  /** Every heartbeat is answered, so a socket that has said nothing since the last is dead, unless we are not reading. */
  #beat(): void {
    if (!this.#isAnswered && !this.#socket.isPaused) return void this.end(OUTAGES.silent);
    this.#isAnswered = false;
    this.#socket.send(encodePacket(OP.heartbeat, "{}"));
    this.#timer = this.#clock.setTimeout(() => this.#beat(), HEARTBEAT_MS);
  }
}
