import { z } from "zod";
import type { Fault } from "../../src/base/index.js";
import { type Clock, MINUTE, SECOND } from "../../src/base/index.js";
import type { Chat } from "../../src/ports/index.js";
import { chatKey } from "../connector-kit.js";
import { Alarm } from "./alarm.js";
import type { Context } from "./context.js";
import type { Dialect } from "./dialect.js";
import type { Groups } from "./groups.js";
import { dataOf, type Link } from "./link.js";
import { LOGGED_OUT, SELF_ECHO_OFF, SENDS_IN_DOUBT } from "./problems.js";

const PROBE_MS = 30 * SECOND;
/** Doubts in fewer chats may be the trouble of those chats alone. */
const CHATS_TO_HOLD = 3;

const status = z.object({ online: z.boolean() });

/** `alive` means that it answered without saying. */
export async function askStatus(link: Link): Promise<"online" | "offline" | "alive" | "silent"> {
  const answer = await link.call({ action: "get_status", params: {} });
  if (answer.kind !== "response") return "silent";
  const online = status.safeParse(dataOf(answer)).data?.online;
  if (online === undefined) return "alive";
  return online ? "online" : "offline";
}

export interface HealthObserver {
  changed(): void;
  /** What `get_status` said. The observer knows whether this implementation can be believed. */
  probed(online: boolean): void;
}

/** Whether the account behind an open link can be trusted to send. It also ends a link that has died silently. */
export class Health {
  readonly #link: Link;
  readonly #observer: HealthObserver;
  readonly #alarm: Alarm;
  #loggedOut = false;
  /** The chats with a send in doubt since the last that was settled. */
  #doubted: ReadonlySet<string> = new Set();
  /** Counts bad news, so that a probe which was overtaken by some cannot undo it. */
  #setbacks = 0;

  constructor(link: Link, clock: Clock, observer: HealthObserver) {
    this.#link = link;
    this.#observer = observer;
    this.#alarm = new Alarm(clock);
    this.#probeLater();
  }

  /** Undefined while all is well. */
  get problem(): Fault | undefined {
    if (this.#loggedOut) return LOGGED_OUT;
    return this.#doubted.size >= CHATS_TO_HOLD ? SENDS_IN_DOUBT : undefined;
  }

  setLoggedIn(loggedIn: boolean): void {
    if (!loggedIn) this.#setbacks++;
    this.#update(!loggedIn, this.#doubted);
  }

  sendInDoubt(chat: Chat): void {
    if (this.#doubted.has(chatKey(chat))) return;
    this.#update(this.#loggedOut, new Set([...this.#doubted, chatKey(chat)]));
    if (this.#doubted.size !== CHATS_TO_HOLD) return;
    this.#setbacks++;
    this.#probeLater();
  }

  /** A send got a definite answer, or an echo came. */
  sendSettled(): void {
    if (this.#doubted.size > 0) this.#update(this.#loggedOut, new Set());
  }

  stop(): void {
    this.#alarm.clear();
  }

  #update(loggedOut: boolean, doubted: ReadonlySet<string>): void {
    const before = this.problem;
    this.#loggedOut = loggedOut;
    this.#doubted = doubted;
    if (this.problem !== before) this.#observer.changed();
  }

  #probeLater(): void {
    if (!this.#link.isClosed) this.#alarm.set(PROBE_MS, () => void this.#probe());
  }

  async #probe(): Promise<void> {
    this.#probeLater();
    if (!this.problem && this.#link.quietMs < PROBE_MS) return;
    const setbacks = this.#setbacks;
    const found = await askStatus(this.#link);
    if (found === "silent") {
      if (this.#link.quietMs > PROBE_MS) this.#link.close();
    } else if (found === "offline") {
      this.#observer.probed(false);
    } else if (setbacks === this.#setbacks) {
      if (found === "online") this.#observer.probed(true);
      if (this.#doubted.size >= CHATS_TO_HOLD) this.sendSettled();
    }
  }
}

const DOUBTS_TO_REST = 3;
const FIRST_REST_MS = MINUTE;
const LONGEST_REST_MS = 15 * MINUTE;

/** Rests a chat whose sends keep going unconfirmed. Pressing on, as into a group under risk control, gets accounts banned. */
export class Doubts {
  readonly #context: Context;
  readonly #groups: Groups;
  readonly #inARow = new Map<string, number>();

  constructor(context: Context, groups: Groups) {
    this.#context = context;
    this.#groups = groups;
  }

  add(chat: Chat): void {
    const count = (this.#inARow.get(chatKey(chat)) ?? 0) + 1;
    this.#inARow.set(chatKey(chat), count);
    if (count < DOUBTS_TO_REST) return;
    const restMs = Math.min(FIRST_REST_MS * 2 ** (count - DOUBTS_TO_REST), LONGEST_REST_MS);
    this.#rest(chat, this.#context.clock.now() + restMs);
  }

  /** A send there got a definite answer, or an echo came. */
  settle(chat: Chat): void {
    if ((this.#inARow.get(chatKey(chat)) ?? 0) >= DOUBTS_TO_REST) this.#rest(chat, null);
    this.#inARow.delete(chatKey(chat));
  }

  #rest(chat: Chat, until: number | null): void {
    // A group may be silenced for other reasons too.
    if (chat.kind === "group") this.#groups.rest(chat, until);
    else this.#context.events.silence(chat, until).catch(this.#context.storeFailed);
  }
}

const CAUSE = "self-echo-off";
const PATIENCE_MS = 10 * SECOND;

/** No action says whether self echo is on for a connection, so this learns it from the first send that succeeds. */
export class EchoWatch {
  readonly #context: Context;
  readonly #alarm: Alarm;
  #state: "untried" | "expected" | "on" = "untried";

  constructor(context: Context) {
    this.#context = context;
    this.#alarm = new Alarm(context.clock);
  }

  sent(chat: Chat, dialect: Dialect): void {
    if (this.#state !== "untried" || (chat.kind === "private" && !dialect.echoesPrivateSends)) return;
    const { events, storeFailed } = this.#context;
    this.#state = "expected";
    this.#alarm.set(PATIENCE_MS, () =>
      events.raise({ cause: CAUSE, problem: SELF_ECHO_OFF.problem, fix: dialect.echoFix }).catch(storeFailed),
    );
  }

  echoed(): void {
    if (this.#state === "on") return;
    this.#state = "on";
    this.#alarm.clear();
    this.#context.events.clear(CAUSE).catch(this.#context.storeFailed);
  }

  stop(): void {
    this.#alarm.clear();
  }
}
