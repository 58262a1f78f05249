import pLimit from "p-limit";
import type { Connector } from "../../src/ports/index.js";
import { filesOf, writeJson } from "./files.js";
import type { BilibiliOptions, Ports } from "./options.js";
import { MAX_PRIVATE } from "./private-messages.js";
import { REASONS } from "./reasons.js";
import { Run } from "./run.js";

export { type LoginStep, login } from "./login.js";
export type { BilibiliOptions, Ports };

export function createConnector(options: BilibiliOptions, ports: Ports): Connector {
  // A lease can be lost while `start` is under way, so the two must not interleave.
  const inTurn = pLimit(1);
  let run: Run | undefined;
  return {
    id: options.id,
    maxTextLength: MAX_PRIVATE,
    start: (events) =>
      inTurn(() => {
        if (run) throw new Error(`Connector "${options.id}" is already started.`);
        run = new Run(options, ports, events);
        run.start();
      }),
    takeSlot: (chat) => run?.restraint.takeSlot(chat) ?? null,
    send: async (outgoing) => run?.send(outgoing) ?? { kind: "not_sent", reason: REASONS.notConnected() },
    seekProof: async (outgoing, submittedAt) => run?.seekProof(outgoing, submittedAt),
    stop: () =>
      inTurn(() => {
        const stopping = run?.stop();
        run = undefined;
        return stopping;
      }),
  };
}

/** The operator's word that a captcha or a restriction has been dealt with. It ends no pause that has a set time. */
export async function resume({ id }: BilibiliOptions, { folder, clock }: Ports): Promise<void> {
  writeJson(filesOf(folder, id).resume, { at: clock.now() });
}
