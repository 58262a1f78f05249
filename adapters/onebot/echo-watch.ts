import { SECOND } from "../../src/base/index.js";
import type { Chat } from "../../src/ports/index.js";
import { Alarm } from "./alarm.js";
import type { Context } from "./context.js";
import type { Dialect } from "./dialect.js";
import { SELF_ECHO_OFF } from "./problems.js";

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
