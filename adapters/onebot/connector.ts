import { Recent } from "../../src/base/index.js";
import type { Chat, Connector } from "../../src/ports/index.js";
import { type ConnectorPorts, oneRunAtATime } from "../connector-kit.js";
import { accountOver } from "./account.js";
import { Backlog, ChatOrder } from "./backlog.js";
import { CatchUp } from "./catch-up.js";
import { type Context, storeFailureLogger } from "./context.js";
import { Dialer } from "./dialer.js";
import { numberOf } from "./fields.js";
import { Gate } from "./gate.js";
import { Groups } from "./groups.js";
import { Doubts } from "./health.js";
import { formatAddress, Listener } from "./listener.js";
import { Members } from "./members.js";
import { memberFinder } from "./membership.js";
import { REASONS } from "./outcome.js";
import { STOPPED } from "./problems.js";
import { Reporter } from "./reporter.js";
import { type Lasting, Session } from "./session.js";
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

/** One connector for each account, in the same order. Those with the same `listen` share a server. */
export function createOneBotConnectors(options: readonly OneBotOptions[], ports: ConnectorPorts): Connector[] {
  const listeners = new Map<string, Listener>();
  const transportFor = ({ id, token, listen, url }: OneBotOptions): Transport => {
    if (!token) throw new Error(`Connector "${id}" needs a \`token:\`, or anyone could speak as QQ.`);
    if (url && !listen) return new Dialer(url, ports.clock);
    if (url || !listen) throw new Error(`Connector "${id}" needs exactly one of \`listen:\` and \`url:\`.`);
    const listener = listeners.get(formatAddress(listen)) ?? new Listener(listen, ports);
    listeners.set(formatAddress(listen), listener);
    return listener;
  };
  return options.map((one) => createConnector(one, transportFor(one), ports));
}

function createConnector(options: OneBotOptions, transport: Transport, { clock, log }: ConnectorPorts): Connector {
  const { id, token, hears = () => true, sees = () => false } = options;
  const { start, stop, run } = oneRunAtATime(id, async (events) => {
    const context = { id, events, clock, log, hears, sees, storeFailed: storeFailureLogger(id, clock, log) };
    const account = options.account ?? numberOf((await events.account())?.id ?? "");
    return startRun(context, transport, { token, account });
  });
  const session = (): Session | undefined => run()?.session();
  return {
    id,
    // QQ takes about three times as much, but its risk control refuses long texts well before that.
    maxTextLength: 1500,
    takes: ["voice", "sticker"],
    account: accountOver(() => session()?.link),
    findMember: memberFinder(() => session()?.link, clock),
    start,
    stop,
    send: (outgoing) =>
      session()?.send(outgoing) ?? Promise.resolve({ kind: "not_sent", reason: REASONS.notConnected }),
    typing: (chat) => session()?.typing(chat),
    async unpack(media, handle) {
      const link = session()?.link;
      return link ? unpack(link, media, handle) : null;
    },
  };
}

/** A message can be withdrawn only for two minutes. */
const OWN_MESSAGES = 500;
/** A sticker is repeated within moments, or not at all. */
const STICKERS = 200;

/** A connector from one `start` to its `stop`: wires the parts together, and holds the session of the moment. */
async function startRun(
  context: Context,
  transport: Transport,
  key: { token: string; account: string | undefined },
): Promise<{ session(): Session | undefined; stop(): Promise<void> }> {
  const [groups, members] = [new Groups(context), new Members(context)];
  const lasting: Lasting = {
    reporter: new Reporter(context),
    backlog: new Backlog(),
    catchUp: new CatchUp(context, members),
    groups,
    members,
    doubts: new Doubts(context, groups),
    order: new ChatOrder(),
    ownChats: new Recent(OWN_MESSAGES),
    withdrawals: new Recent(OWN_MESSAGES),
    stickers: new Recent(STICKERS),
  };
  const { reporter, backlog, catchUp } = lasting;
  let session: Session | undefined;

  function endSession(): void {
    session?.end();
    session = undefined;
  }

  const gate = new Gate(context, key, {
    admitted(login, identity) {
      const begun = new Session(context, lasting, login.link, identity);
      session = begun;
      login.handOver((event, bytes) => begun.hear(event, bytes));
    },
    lost() {
      context.log.warn({ connector: context.id }, "The connection to QQ ended");
      endSession();
      catchUp.suspend();
    },
    waiting: (problem = transport.idle) => reporter.report({ state: "connecting", ...problem }),
  });
  await transport.open(gate);
  return {
    session: () => session,
    async stop() {
      gate.shut();
      endSession();
      await Promise.all([reporter.finish({ state: "connecting", ...STOPPED }), transport.close(gate), backlog.empty()]);
      await catchUp.stop();
    },
  };
}
