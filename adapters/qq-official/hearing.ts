import { SECOND } from "../../src/base/index.js";
import type { Incoming } from "../../src/ports/index.js";
import type { Context } from "./context.js";
import { decodeEvent, type MessageEvent } from "./decode.js";
import type { Parts, Sender } from "./sender.js";

const TWIN_MS = 2 * SECOND;

/** Turns the gateway's events into writes on the backlog. */
export class Hearing {
  readonly #context: Context;
  readonly #parts: Parts;
  readonly #sender: Sender;
  readonly #awaitingTwin = new Map<string, (twin?: Incoming) => void>();

  constructor(context: Context, parts: Parts, sender: Sender) {
    this.#context = context;
    this.#parts = parts;
    this.#sender = sender;
  }

  hear(type: string, data: unknown): void {
    const { options, clock } = this.#context;
    const event = decodeEvent(type, data, options.appId, clock.now());
    if (event.kind === "message") this.#accept(event);
    else if (event.kind === "change") this.#parts.permissions.changed(event.chat, event.change, event.at);
    else if (event.kind === "audit") this.#sender.audited(event.auditId, event.outcome);
    else if (event.kind === "bad") this.badInput(type);
  }

  badInput(what: string): void {
    const { events, log, options } = this.#context;
    log.warn({ connector: options.id, what }, "Skipped something from QQ that could not be decoded");
    // Only a count, so it is not worth insisting on.
    events.badInput().catch(() => {});
  }

  /** Ends every wait for a twin. */
  flush(): void {
    for (const settle of this.#awaitingTwin.values()) settle();
  }

  #accept({ message: heard, index, quotedIndex, mayBeAddressed }: MessageEvent): void {
    const { backlog, quotes, permissions } = this.#parts;
    const { chat, platformId } = heard;
    const message = { ...heard, quotes: quotes.idOf(quotedIndex), limits: permissions.limitsOf(chat) };
    if (index) quotes.heard(platformId, index);
    permissions.heard(chat, message.sentAt);

    if (message.isAddressed) this.#awaitingTwin.get(platformId)?.(message);
    if (!mayBeAddressed) {
      backlog.add(() => this.#context.events.accept(message));
    } else if (!this.#awaitingTwin.has(platformId)) {
      const twin = this.#twinOf(platformId);
      backlog.add(async () => this.#context.events.accept((await twin) ?? message));
    }
  }

  /** The engine keeps the first copy of a message, so one that may be for the bot waits for the at-event that says so. */
  #twinOf(platformId: string): Promise<Incoming | undefined> {
    const { clock } = this.#context;
    return new Promise((resolve) => {
      const settle = (twin?: Incoming): void => {
        clock.clearTimeout(timer);
        this.#awaitingTwin.delete(platformId);
        resolve(twin);
      };
      const timer = clock.setTimeout(settle, TWIN_MS);
      this.#awaitingTwin.set(platformId, settle);
    });
  }
}
