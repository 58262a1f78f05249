import type { CodedText, Text } from "../../../src/base/index.js";
import { MINUTE, SECOND } from "../../../src/base/index.js";
import type { Context } from "../surface.js";
import { Connection, type Ticket } from "./connection.js";
import { type Commands, decodeCommand, type LiveEvent } from "./events.js";
import type { Handover } from "./handover.js";
import { OUTAGES } from "./problems.js";

const FIRST_RETRY_MS = 2 * SECOND;
/** Jitter adds up to half, which makes five minutes. */
const LAST_RETRY_MS = 200 * SECOND;
const AFTER_REFUSAL_MS = 30 * MINUTE;
/** Being let in is not success, as a room may close the socket straight after. Lasting this long is. */
const STABLE_MS = MINUTE;

/** Why a room is not being heard. One with a `fix` is a refusal that only the operator can put right. */
export interface Trouble {
  cause: Text;
  fix?: CodedText;
  /** For a refusal that may also pass by itself. */
  retryMs?: number;
}

/** A way into a room: the website's or the open platform's. */
export interface Source {
  readonly commands: Commands;
  /** Asked before each connection, with the number of those that have failed in a row. Never rejects. */
  ticket(failures: number): Promise<Ticket | Trouble>;
  /** `missedFrom` is when the connection before was last heard, if there was one. */
  joined(missedFrom: number | undefined): void;
  heard(event: LiveEvent): void;
  down(trouble: Trouble): void;
}

/** Keeps one room's events coming until it is stopped. */
export class Feed {
  readonly #context: Context;
  readonly #handover: Handover;
  readonly #source: Source;
  #connection: Connection | undefined;
  #timer: unknown;
  #failures = 0;
  #heardAt: number | undefined;
  #isStopped = false;

  constructor(context: Context, handover: Handover, source: Source) {
    this.#context = context;
    this.#handover = handover;
    this.#source = source;
  }

  start(): void {
    void this.#attempt();
  }

  /** Connects again, on a new ticket. */
  redial(cause: Text): void {
    this.#connection?.end(cause);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#context.clock.clearTimeout(this.#timer);
    this.#connection?.end(OUTAGES.stopped);
    await this.#connection?.ended;
  }

  async #attempt(): Promise<void> {
    await this.#handover.room();
    if (this.#isStopped) return;
    const ticket = await this.#source.ticket(this.#failures);
    if (this.#isStopped) return;
    const trouble = "url" in ticket ? await this.#listen(ticket) : ticket;
    if (this.#isStopped) return;
    this.#source.down(trouble);
    const backoffMs = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LAST_RETRY_MS) * (1 + Math.random() / 2);
    const retryMs = trouble.retryMs ?? (trouble.fix ? AFTER_REFUSAL_MS : backoffMs);
    this.#timer = this.#context.clock.setTimeout(() => this.start(), retryMs);
  }

  async #listen(ticket: Ticket): Promise<Trouble> {
    const { clock, origin } = this.#context;
    const url = origin ? `ws://${new URL(origin).host}/sub` : ticket.url;
    let joinedAt: number | undefined;
    const connection = new Connection({ ...ticket, url }, clock, this.#handover, {
      joined: () => {
        joinedAt = clock.now();
        this.#source.joined(this.#heardAt);
      },
      command: (body) => {
        const events = decodeCommand(this.#source.commands, body);
        if (!events) this.#handover.badInput();
        for (const event of events ?? []) this.#source.heard(event);
      },
    });
    this.#connection = connection;
    const cause = await connection.ended;
    if (joinedAt !== undefined) {
      this.#heardAt = connection.heardAt;
      if (clock.now() - joinedAt >= STABLE_MS) this.#failures = 0;
    }
    return { cause };
  }
}
