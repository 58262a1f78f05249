import pLimit from "p-limit";
import type { Clock, MediaKind } from "../../src/base/index.js";
import type {
  Account,
  Chat,
  Connector,
  ConnectorEvents,
  Log,
  Media,
  Outgoing,
  SendOutcome,
} from "../../src/ports/index.js";
import { accountOver } from "./account.js";
import { storeFailureLogger } from "./context.js";
import { Dialer } from "./dialer.js";
import { numberOf } from "./fields.js";
import { formatAddress, Listener } from "./listener.js";
import { REASONS } from "./reasons.js";
import { Run } from "./run.js";
import type { Transport } from "./transport.js";
import { unpack } from "./unpack.js";

export interface OneBotOptions {
  id: string;
  token: string;
  /** The only QQ number allowed. By default, the first that ever logs in. */
  account?: string;
  /** Where the implementation dials in. Give either this or `url`. */
  listen?: { host: string; port: number };
  /** Where to dial the implementation. */
  url?: string;
  /** False for a denied group, which is then neither caught up nor looked up. By default all are heard. */
  hears?(chat: Chat): boolean;
  /** Whether pictures are looked at. By default they are not. */
  sees?(): boolean;
}

interface Ports {
  clock: Clock;
  log: Log;
}

/** One connector for each account, in the same order. Those with the same `listen` share a server. */
export function createOneBotConnectors(options: readonly OneBotOptions[], ports: Ports): Connector[] {
  const listeners = new Map<string, Listener>();
  const transportFor = ({ id, token, listen, url }: OneBotOptions): Transport => {
    if (!token) throw new Error(`Connector "${id}" needs a \`token:\`, or anyone could speak as QQ.`);
    if (url && !listen) return new Dialer(url, ports.clock);
    if (url || !listen) throw new Error(`Connector "${id}" needs exactly one of \`listen:\` and \`url:\`.`);
    const listener = listeners.get(formatAddress(listen)) ?? new Listener(listen, ports);
    listeners.set(formatAddress(listen), listener);
    return listener;
  };
  return options.map((one) => new OneBotConnector(one, transportFor(one), ports));
}

class OneBotConnector implements Connector {
  readonly id: string;
  /** QQ takes about three times as much, but its risk control refuses long texts well before that. */
  readonly maxTextLength = 1500;
  readonly takes = ["voice", "sticker"] as const;
  readonly account: Account = accountOver(() => this.#run?.session?.link);
  readonly #options: OneBotOptions;
  readonly #transport: Transport;
  readonly #ports: Ports;
  /** A lease can be lost while `start` is under way, so the two must not interleave. */
  readonly #inTurn = pLimit(1);
  #run: Run | undefined;

  constructor(options: OneBotOptions, transport: Transport, ports: Ports) {
    this.id = options.id;
    this.#options = options;
    this.#transport = transport;
    this.#ports = ports;
  }

  start(events: ConnectorEvents): Promise<void> {
    return this.#inTurn(async () => {
      const { id, token, account } = this.#options;
      const { clock, log } = this.#ports;
      if (this.#run) throw new Error(`Connector "${id}" is already started.`);
      const hears = (chat: Chat): boolean => this.#options.hears?.(chat) ?? true;
      const sees = (): boolean => this.#options.sees?.() ?? false;
      const context = { id, events, clock, log, hears, sees, storeFailed: storeFailureLogger(id, clock, log) };
      const bound = account ?? numberOf((await events.account())?.id ?? "");
      const run = new Run(context, this.#transport, { token, account: bound });
      await run.start();
      this.#run = run;
    });
  }

  send(outgoing: Outgoing): Promise<SendOutcome> {
    return this.#run?.session?.send(outgoing) ?? Promise.resolve({ kind: "not_sent", reason: REASONS.notConnected });
  }

  async unpack(media: MediaKind, handle: string): Promise<{ text: string } | Media | null> {
    const link = this.#run?.session?.link;
    return link ? unpack(link, media, handle) : null;
  }

  typing(chat: Chat): void {
    this.#run?.session?.typing(chat);
  }

  stop(): Promise<void> {
    return this.#inTurn(async () => {
      const run = this.#run;
      this.#run = undefined;
      await run?.stop();
    });
  }
}
