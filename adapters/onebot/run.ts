import { Recent } from "../../src/base/index.js";
import { Backlog } from "./backlog.js";
import { CatchUp } from "./catch-up.js";
import { ChatOrder } from "./chat-order.js";
import type { Context } from "./context.js";
import { Doubts } from "./doubts.js";
import { Gate } from "./gate.js";
import { Groups } from "./groups.js";
import { Members } from "./members.js";
import { STOPPED } from "./problems.js";
import { Reporter } from "./reporter.js";
import { type Lasting, Session } from "./session.js";
import type { Transport } from "./transport.js";

/** A message can be withdrawn only for two minutes. */
const OWN_MESSAGES = 500;

/** A connector from one `start` to its `stop`: wires the parts together, and holds the session of the moment. */
export class Run {
  readonly #transport: Transport;
  readonly #lasting: Lasting;
  readonly #gate: Gate;
  #session: Session | undefined;

  constructor(context: Context, transport: Transport, key: { token: string; account: string | undefined }) {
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
    };
    this.#transport = transport;
    this.#lasting = lasting;
    this.#gate = new Gate(context, key, {
      admitted: (login, identity) => {
        const session = new Session(context, lasting, login.link, identity);
        this.#session = session;
        login.handOver((event, bytes) => session.hear(event, bytes));
      },
      lost: () => {
        context.log.warn({ connector: context.id }, "The connection to QQ ended");
        this.#endSession();
        lasting.catchUp.suspend();
      },
      waiting: (problem = transport.idle) => lasting.reporter.report({ state: "connecting", ...problem }),
    });
  }

  get session(): Session | undefined {
    return this.#session;
  }

  start(): Promise<void> {
    return this.#transport.open(this.#gate);
  }

  async stop(): Promise<void> {
    const { reporter, backlog, catchUp } = this.#lasting;
    this.#gate.shut();
    this.#endSession();
    await Promise.all([
      reporter.finish({ state: "connecting", ...STOPPED }),
      this.#transport.close(this.#gate),
      backlog.empty(),
    ]);
    await catchUp.stop();
  }

  #endSession(): void {
    this.#session?.end();
    this.#session = undefined;
  }
}
