import { z } from "zod";
import type { Fault } from "../../src/base/index.js";
import { type Clock, SECOND } from "../../src/base/index.js";
import { Alarm } from "./alarm.js";
import type { Event } from "./decode.js";
import { type Dialect, recogniseDialect } from "./dialect.js";
import { displayName, qqNumber } from "./fields.js";
import { askStatus } from "./health.js";
import { dataOf, Link, type LinkObserver } from "./link.js";
import { HALF_A_PAIR, NOT_LOGGED_IN, SILENT_LINK } from "./problems.js";

const PATIENCE_MS = 10 * SECOND;
const RETRY_MS = 3 * SECOND;
/** Messages beyond this are left to the catch-up. */
const MAX_EARLY_BYTES = 16 * 1024 * 1024;

const loginInfo = z.object({ user_id: qqNumber.refine((id) => id !== "0"), nickname: displayName.catch("") });

export interface Identity {
  number: string;
  name: string;
  /** Readiness does not wait for this. */
  dialect: Promise<Dialect>;
}

export interface LoginObserver {
  identified(identity: Identity): void;
  /** The link is still open, but something holds the login up. */
  stalled(problem: Fault): void;
  closed(problem: Fault | undefined): void;
}

/** A new link on probation: asks whose account it is, and keeps its events until someone takes them over. */
export class Login {
  readonly link: Link;
  readonly #observer: LoginObserver;
  readonly #alarm: Alarm;
  #early: [event: Event, bytes: number][] = [];
  #earlyBytes = 0;
  #onEvent: LinkObserver["event"] = (event, bytes) => {
    if (this.#earlyBytes + bytes > MAX_EARLY_BYTES) return;
    this.#earlyBytes += bytes;
    this.#early.push([event, bytes]);
  };

  constructor(clock: Clock, observer: LoginObserver) {
    this.#observer = observer;
    this.#alarm = new Alarm(clock);
    this.link = new Link(clock, {
      event: (event, bytes) => this.#onEvent(event, bytes),
      closed: (problem) => {
        this.#alarm.clear();
        observer.closed(problem);
      },
    });
  }

  /** Call whenever a socket has been attached. */
  proceed(): void {
    this.#alarm.clear();
    if (this.link.isWhole) void this.#ask();
    else this.#alarm.set(PATIENCE_MS, () => this.#observer.stalled(HALF_A_PAIR));
  }

  /** Gives `onEvent` the events that were kept, in order, and then all later ones. */
  handOver(onEvent: LinkObserver["event"]): void {
    this.#onEvent = onEvent;
    for (const [event, bytes] of this.#early.splice(0)) onEvent(event, bytes);
  }

  async #ask(): Promise<void> {
    const { link } = this;
    const login = link.call({ action: "get_login_info", params: {} }, { timeoutMs: PATIENCE_MS });
    const version = link.call({ action: "get_version_info", params: {} });
    // A logged-out account still answers `get_login_info`, and its first heartbeat may be a minute away.
    const status = askStatus(link);
    const answer = await login;
    if (link.isClosed) return;
    if (answer.kind === "timeout") return link.close(SILENT_LINK);
    const info = loginInfo.safeParse(dataOf(answer)).data;
    if (!info) {
      this.#observer.stalled(NOT_LOGGED_IN);
      return this.#alarm.set(RETRY_MS, () => void this.#ask());
    }
    const dialect = version.then((found) => recogniseDialect(dataOf(found)));
    this.#observer.identified({ number: info.user_id, name: info.nickname || info.user_id, dialect });
    if ((await status) === "offline" && !link.isClosed) this.#onEvent({ kind: "heartbeat", online: false }, 0);
  }
}
