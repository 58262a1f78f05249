import { randomUUID } from "node:crypto";
import type { Clock, Segment } from "../../src/base/index.js";
import type { Connector, ConnectorEvents, SendOutcome } from "../../src/ports/index.js";
import { ACTS, SELF } from "./prompt.js";

const chat = { kind: "group", peer: "500" } as const;
const MEMBERS = "甲乙丙丁戊己庚辛";

const accountOf = (name: string): string => (name === "我" ? SELF : `qq:${20_001 + MEMBERS.indexOf(name)}`);

/** Stands in for a QQ group: an evening's lines come in, and bubbles go nowhere. */
export class StagedGroup implements Connector {
  readonly id = "eval";
  readonly maxTextLength = 1000;
  readonly #clock: Clock;
  readonly #persona: string;
  readonly #lastOf = new Map<string, string>();
  #events: ConnectorEvents | undefined;

  constructor(clock: Clock, persona: string) {
    this.#clock = clock;
    this.#persona = persona;
  }

  async start(events: ConnectorEvents): Promise<void> {
    this.#events = events;
    const account = { id: SELF, name: this.#persona };
    await events.report({ state: "online", account, since: this.#clock.now(), acts: ACTS });
  }

  /** Takes a line as `TimedLine` describes it. */
  async hear(line: string): Promise<void> {
    const [, name = "", sign, other = "", text = ""] = /^(.): (?:([@>])(.) )?(.*)$/.exec(line) ?? [];
    const speaker = { id: accountOf(name), name };
    if (text === "[joined]") return this.#events?.notice({ chat, speaker, kind: "joined" });
    if (text === "[poke]") return this.#events?.notice({ chat, speaker, kind: "poke", target: { id: SELF } });
    const segments: Segment[] = [text === "[sticker]" ? { kind: "media", media: "sticker" } : { kind: "text", text }];
    if (sign === "@")
      segments.unshift({ kind: "mention", speaker: accountOf(other), name: other === "我" ? this.#persona : other });
    const [platformId, quotes] = [randomUUID(), sign === ">" ? this.#lastOf.get(other) : undefined];
    this.#lastOf.set(name, platformId);
    await this.#events?.accept({ chat, speaker, segments, platformId, quotes, sentAt: this.#clock.now() });
  }

  async send(): Promise<SendOutcome> {
    return { kind: "sent", platformId: randomUUID() };
  }

  async stop(): Promise<void> {}
}
