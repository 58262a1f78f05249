import pLimit from "p-limit";
import type { Clock } from "../../src/base/index.js";
import type { Connector, Log } from "../../src/ports/index.js";
import { Api } from "./api.js";
import { Backlog } from "./backlog.js";
import type { Context, QqOfficialOptions } from "./context.js";
import { Gateway } from "./gateway.js";
import { Hearing } from "./hearing.js";
import { accountOf } from "./ids.js";
import { Permissions } from "./permissions.js";
import { Quotes } from "./quotes.js";
import { REASONS } from "./reasons.js";
import { Sender } from "./sender.js";

export type { QqOfficialOptions };

/** A connector from one `start` to its `stop`. */
interface Run {
  sender: Sender;
  stop(): Promise<void>;
}

export function createConnector(options: QqOfficialOptions, { clock, log }: { clock: Clock; log: Log }): Connector {
  const inTurn = pLimit(1);
  let run: Run | undefined;
  return {
    id: options.id,
    // QQ publishes no limit.
    maxTextLength: 1500,
    takes: ["voice", "sticker"],
    start: (events) =>
      inTurn(async () => {
        if (run) throw new Error(`The QQ bot "${options.id}" is already started.`);
        run = await startRun({ options, events, clock, log });
      }),
    send: async (outgoing) => run?.sender.send(outgoing) ?? { kind: "not_sent", reason: REASONS.stopped },
    takeSlot: (chat) => run?.sender.takeSlot(chat) ?? null,
    stop: () =>
      inTurn(async () => {
        const stopping = run?.stop();
        run = undefined;
        await stopping;
      }),
  };
}

async function startRun(context: Context): Promise<Run> {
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
