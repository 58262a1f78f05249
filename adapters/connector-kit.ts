import pLimit from "p-limit";
import type { Clock } from "../src/base/index.js";
import type { Chat, Connector, ConnectorEvents, Log } from "../src/ports/index.js";

export interface ConnectorPorts {
  clock: Clock;
  log: Log;
  /** The home. */
  folder: string;
}

export function chatKey({ kind, peer }: Chat): string {
  return `${kind}:${peer}`;
}

/**
 * A connector's `start` and `stop`, and the run that lasts from one to the other. A lease can be lost while `start` is
 * under way, so the two never interleave.
 */
export function oneRunAtATime<Run extends { stop(): Promise<void> }>(
  id: string,
  begin: (events: ConnectorEvents) => Promise<Run>,
): Pick<Connector, "start" | "stop"> & { run(): Run | undefined } {
  const inTurn = pLimit(1);
  let run: Run | undefined;
  return {
    run: () => run,
    start: (events) =>
      inTurn(async () => {
        if (run) throw new Error(`Connector "${id}" is already started.`);
        run = await begin(events);
      }),
    stop: () =>
      inTurn(() => {
        const ending = run;
        run = undefined;
        return ending?.stop();
      }),
  };
}
