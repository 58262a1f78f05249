import { randomUUID } from "node:crypto";
import type { Clock, Segment } from "../../src/base/index.js";
import type { Chat, Connector, ConnectorEvents, Outgoing, SendOutcome } from "../../src/ports/index.js";

export interface Typed {
  chat: Chat;
  speaker: string;
  text: string;
}

/** A platform that is only this process: lines are typed in, and bubbles handed to `show`. */
export class TerminalConnector implements Connector {
  readonly id: string;
  readonly maxTextLength = 4000;
  readonly #clock: Clock;
  readonly #show: (outgoing: Outgoing) => void;
  #events: ConnectorEvents | undefined;

  constructor(clock: Clock, show: (outgoing: Outgoing) => void, id = "terminal") {
    this.id = id;
    this.#clock = clock;
    this.#show = show;
  }

  async start(events: ConnectorEvents): Promise<void> {
    this.#events = events;
    await events.report({ state: "online", account: { id: `${this.id}:persona`, name: "" }, since: this.#clock.now() });
  }

  /** Resolves once the line is stored. */
  async type({ chat, speaker, text }: Typed): Promise<void> {
    const segments: Segment[] = [{ kind: "text", text }];
    const message = { chat, segments, platformId: randomUUID(), sentAt: this.#clock.now() };
    await this.#events?.accept({ ...message, speaker: { id: `${this.id}:${speaker}`, name: speaker } });
  }

  async send(outgoing: Outgoing): Promise<SendOutcome> {
    this.#show(outgoing);
    return { kind: "sent", platformId: randomUUID() };
  }

  async stop(): Promise<void> {
    this.#events = undefined;
  }
}
