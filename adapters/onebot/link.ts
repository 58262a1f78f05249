import type { WebSocket } from "ws";
import type { Fault } from "../../src/base/index.js";
import { type Clock, MINUTE, SECOND } from "../../src/base/index.js";
import { Alarm } from "./alarm.js";
import { decodeFrame, type Event, type Response } from "./decode.js";
import type { Dialect } from "./dialect.js";
import { WRONG_TOKEN } from "./problems.js";
import type { SocketRole } from "./transport.js";

const CALL_TIMEOUT_MS = 15 * SECOND;
const LATE_ANSWER_MS = 10 * MINUTE;
const BAD_TOKEN = 1403;

/** Only `unwritten` shows that the action was not carried out. */
export type Answer = Response | { kind: "unwritten" | "timeout" | "closed" | "unreadable" };

export interface CallOptions {
  timeoutMs?: number;
  /** Given the response if it comes after the timeout. */
  onLate?(response: Response): void;
}

export interface LinkObserver {
  event(event: Event, bytes: number): void;
  /** Called once. `problem` is absent when the other side simply went away. */
  closed(problem: Fault | undefined): void;
}

/** The data of a successful answer, or undefined. */
export function dataOf(answer: Answer): unknown {
  return answer.kind === "response" && answer.status === "ok" && answer.retcode === 0 ? answer.data : undefined;
}

export function isUnsupported(answer: Answer): boolean {
  return answer.kind === "response" && (answer.retcode === 1404 || answer.retcode === 404);
}

/** One connection, of one socket or an API and Event pair. It matches responses to calls and passes events on. */
export class Link {
  readonly openedAt: number;
  readonly #clock: Clock;
  readonly #observer: LinkObserver;
  readonly #calls = new Map<string, { deadline: Alarm; settle(answer: Answer): void }>();
  #api: WebSocket | undefined;
  #events: WebSocket | undefined;
  #lastEcho = 0;
  #heardAt: number;
  #paused = false;
  #closed = false;

  constructor(clock: Clock, observer: LinkObserver) {
    this.#clock = clock;
    this.#observer = observer;
    this.openedAt = clock.now();
    this.#heardAt = this.openedAt;
  }

  get isWhole(): boolean {
    return this.#api !== undefined && this.#events !== undefined;
  }

  get isClosed(): boolean {
    return this.#closed;
  }

  get isPaused(): boolean {
    return this.#paused;
  }

  /** Silence that we caused by not reading does not count. */
  get quietMs(): number {
    return this.#paused ? 0 : this.#clock.now() - this.#heardAt;
  }

  lacks(role: SocketRole): boolean {
    return (role === "event" || !this.#api) && (role === "api" || !this.#events);
  }

  attach(socket: WebSocket, role: SocketRole): void {
    if (role !== "event") this.#api = socket;
    if (role !== "api") this.#events = socket;
    socket.on("message", (bytes: Buffer) => this.#receive(bytes));
    socket.on("close", () => this.close());
    socket.on("error", (error: NodeJS.ErrnoException) => {
      // Callers must learn that an answer was too large, or they would ask for it again on every connection.
      if (error.code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH") {
        this.#observer.event({ kind: "bad" }, 0);
        this.#settleAll({ kind: "unreadable" });
      }
      this.close();
    });
  }

  /** Writes the action once at most, and never rejects. */
  call({ action, params }: Action, { timeoutMs = CALL_TIMEOUT_MS, onLate }: CallOptions = {}): Promise<Answer> {
    const socket = this.#api;
    if (!socket || socket.readyState !== socket.OPEN) return Promise.resolve({ kind: "unwritten" });
    const echo = String(++this.#lastEcho);
    return new Promise((resolve) => {
      const call = { deadline: new Alarm(this.#clock), settle: (answer: Answer) => resolve(answer) };
      this.#calls.set(echo, call);
      call.deadline.set(timeoutMs, () => {
        resolve({ kind: "timeout" });
        call.settle = (answer) => {
          if (answer.kind === "response") onLate?.(answer);
        };
        call.deadline.set(LATE_ANSWER_MS, () => this.#calls.delete(echo));
      });
      socket.send(JSON.stringify({ action, params, echo }));
    });
  }

  /** Stops reading, so that the other side has to hold what it sends. */
  pause(): void {
    this.#paused = true;
    for (const socket of this.#sockets()) socket.pause();
  }

  resume(): void {
    this.#paused = false;
    this.#heardAt = this.#clock.now();
    for (const socket of this.#sockets()) socket.resume();
  }

  close(problem?: Fault): void {
    if (this.#closed) return;
    this.#closed = true;
    for (const socket of this.#sockets()) socket.terminate();
    this.#settleAll({ kind: "closed" });
    this.#observer.closed(problem);
  }

  #sockets(): WebSocket[] {
    return [...new Set([this.#api, this.#events])].filter((socket) => socket !== undefined);
  }

  #receive(bytes: Buffer): void {
    if (this.#closed) return;
    this.#heardAt = this.#clock.now();
    const frame = decodeFrame(bytes, this.#heardAt);
    if (frame.kind === "ignored") return;
    if (frame.kind !== "response") {
      if (frame.kind === "bad" && frame.echo) this.#settle(frame.echo, { kind: "unreadable" });
      this.#observer.event(frame, bytes.length);
    } else if (frame.echo) {
      this.#settle(frame.echo, frame);
    } else if (frame.retcode === BAD_TOKEN) {
      // NapCat and LLOneBot check the token only after the upgrade.
      this.close(WRONG_TOKEN);
    }
  }

  #settle(echo: string, answer: Answer): void {
    const call = this.#calls.get(echo);
    this.#calls.delete(echo);
    call?.deadline.clear();
    call?.settle(answer);
  }

  #settleAll(answer: Answer): void {
    for (const echo of this.#calls.keys()) this.#settle(echo, answer);
  }
}

export interface Action {
  action: string;
  params: Record<string, unknown>;
}

/** The implementation at the other end of a link, once it is known who and what it is. */
export interface Remote {
  link: Link;
  dialect: Dialect;
  /** The account's QQ number and nickname. */
  self: string;
  nickname: string;
}
