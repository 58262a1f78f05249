import { WebSocket } from "ws";
import { type Clock, type Fault, SECOND, UserError } from "../../src/base/index.js";
import { Alarm } from "./alarm.js";
import { noAnswer, ONE_WAY_URL, unreachable, WRONG_TOKEN } from "./problems.js";
import { type Door, SOCKET_OPTIONS, type Transport } from "./transport.js";

const HANDSHAKE_MS = 10 * SECOND;
const FIRST_RETRY_MS = SECOND;
const LAST_RETRY_MS = 30 * SECOND;
/** Opening is not success, as a bad token or path opens too. Lasting this long is. */
const STABLE_MS = 30 * SECOND;

/** Forward WebSocket: dials out, and dials again whenever the socket ends. */
export class Dialer implements Transport {
  readonly idle: Fault;
  /** Only its host is ever shown, as the query may hold a token. */
  readonly #url: URL;
  readonly #clock: Clock;
  readonly #alarm: Alarm;
  #socket: WebSocket | undefined;

  constructor(url: string, clock: Clock) {
    this.#url = new URL(url);
    this.#clock = clock;
    this.#alarm = new Alarm(clock);
    this.idle = unreachable(this.#url.host);
  }

  async open(door: Door): Promise<void> {
    if (/\/(api|event)\/?$/.test(this.#url.pathname)) throw new UserError(ONE_WAY_URL.problem, ONE_WAY_URL.fix);
    door.awaiting();
    this.#dial(door, FIRST_RETRY_MS);
  }

  async close(): Promise<void> {
    const socket = this.#socket;
    this.#socket = undefined;
    this.#alarm.clear();
    socket?.terminate();
  }

  #dial(door: Door, retryMs: number): void {
    const socket = new WebSocket(this.#url, { ...SOCKET_OPTIONS, headers: { authorization: `Bearer ${door.token}` } });
    let openedAt: number | undefined;
    let problem: Fault | undefined;
    const giveUp = (why: Fault): void => {
      problem ??= why;
      socket.terminate();
    };
    this.#socket = socket;
    this.#alarm.set(HANDSHAKE_MS, () => giveUp(noAnswer(this.#url.host)));

    socket.on("unexpected-response", (_, { statusCode }) =>
      giveUp(
        statusCode === 401 || statusCode === 403 ? WRONG_TOKEN : unreachable(this.#url.host, `HTTP ${statusCode}`),
      ),
    );
    socket.on("error", (error: NodeJS.ErrnoException) => {
      problem ??= unreachable(this.#url.host, error.code);
    });
    socket.on("open", () => {
      openedAt = this.#clock.now();
      this.#alarm.clear();
      door.enter(socket, "universal");
    });
    socket.on("close", () => {
      if (this.#socket !== socket) return;
      if (openedAt === undefined) door.failed(problem ?? this.idle);
      const wasStable = openedAt !== undefined && this.#clock.now() - openedAt >= STABLE_MS;
      const delayMs = wasStable ? FIRST_RETRY_MS : retryMs;
      this.#alarm.set(delayMs, () => this.#dial(door, Math.min(2 * delayMs, LAST_RETRY_MS)));
    });
  }
}
