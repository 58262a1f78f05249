import { randomUUID } from "node:crypto";
import type { Clock, Segment } from "../../src/base/index.js";
import type { Account, Connector, ConnectorEvents, Contact, SendOutcome } from "../../src/ports/index.js";
import { ACCOUNTS, type Line, type Place } from "./script.js";

/** Stands in for a platform: the script's lines come in, and bubbles go nowhere. */
export class ScriptedPlatform implements Connector {
  readonly id: Place["connector"];
  readonly maxTextLength = 1000;
  readonly #clock: Clock;
  readonly #friends: Contact[] = [];
  #host: ConnectorEvents | undefined;
  #previous: string | undefined;
  #fate: SendOutcome | undefined;

  readonly account: Account = {
    answer: async ({ handle }, approve) => {
      if (approve) this.#friends.push({ peer: handle, name: "" });
      return { kind: "sent", platformId: null };
    },
    contacts: async (kind) => (kind === "friend" ? this.#friends : []),
  };

  constructor(id: Place["connector"], clock: Clock) {
    this.id = id;
    this.#clock = clock;
  }

  async start(events: ConnectorEvents): Promise<void> {
    this.#host = events;
    await events.report({ state: "online", account: ACCOUNTS[this.id], since: this.#clock.now() });
  }

  async hear({ chat, title, limits }: Place, line: Line): Promise<void> {
    const { by, text, lead = [], answers, fate } = line;
    const platformId = randomUUID();
    const words: Segment[] = text ? [{ kind: "text", text }] : [];
    this.#fate = fate;
    await this.#host?.accept({
      chat,
      limits,
      platformId,
      chatTitle: title,
      speaker: by,
      segments: [...lead, ...words],
      sentAt: this.#clock.now(),
      quotes: line.quotesPrevious ? this.#previous : undefined,
      isAddressed: this.id === "bilibili" && answers !== undefined,
    });
    if (line.isWithdrawn) await this.#host?.withdraw(chat, platformId);
    this.#previous = platformId;
  }

  async askToBeFriends(peer: string, comment: string): Promise<void> {
    const speaker = `${this.id}:${peer}`;
    await this.#host?.request({ kind: "friend", peer, speaker, comment, key: peer, handle: peer });
  }

  async send(): Promise<SendOutcome> {
    const outcome = this.#fate ?? { kind: "sent", platformId: randomUUID() };
    this.#fate = undefined;
    return outcome;
  }

  async stop(): Promise<void> {
    this.#host = undefined;
  }
}
