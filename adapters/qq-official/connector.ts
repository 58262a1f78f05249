import type { Connector } from "../../src/ports/index.js";
import { type ConnectorPorts, oneRunAtATime } from "../connector-kit.js";
import { Api } from "./api.js";
import { Backlog } from "./backlog.js";
import type { Context, QqOfficialOptions } from "./context.js";
import { accountOf } from "./fields.js";
import { Gateway } from "./gateway.js";
import { Hearing } from "./hearing.js";
import { Permissions } from "./permissions.js";
import { Quotes } from "./quotes.js";
import { REASONS } from "./reasons.js";
import { Sender } from "./sender.js";

export function createConnector(options: QqOfficialOptions, { clock, log }: ConnectorPorts): Connector {
  const { start, stop, run } = oneRunAtATime(options.id, (events) => startRun({ options, events, clock, log }));
  return {
    id: options.id,
    // QQ publishes no limit.
    maxTextLength: 1500,
    takes: ["voice", "sticker"],
    start,
    stop,
    send: async (outgoing) => run()?.sender.send(outgoing) ?? { kind: "not_sent", reason: REASONS.stopped },
    takeSlot: (chat) => run()?.sender.takeSlot(chat) ?? null,
  };
}

/** A connector from one `start` to its `stop`. */
async function startRun(context: Context): Promise<{ sender: Sender; stop(): Promise<void> }> {
  const { events, options } = context;
  // Another app's notes are only dropped once this one is online.
  const isSameApp = (await events.account())?.id === accountOf(options.appId);
  const notes = isSameApp ? await events.loadNotes() : new Map<string, string>();
  // Loaded late for its size. No proxy is used, as QQ checks the caller's address against the allow-list.
  const { Agent } = await import("undici");

  const api = new Api(context, new Agent());
  const backlog = new Backlog(context, notes);
  const parts = {
    backlog,
    quotes: new Quotes(context, backlog, notes),
    permissions: new Permissions(context, backlog, notes),
  };
  const sender = new Sender(context, api, parts);
  const hearing = new Hearing(context, parts, sender);
  const gateway = new Gateway(context, api, backlog, hearing);
  gateway.start();
  return {
    sender,
    async stop() {
      backlog.stopRetrying();
      hearing.flush();
      await Promise.all([gateway.stop(), api.close()]);
      await backlog.empty();
    },
  };
}
