import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { MINUTE } from "../../src/base/index.js";
import { Rig } from "./rig.js";
import { POSTGRES, withDatabase, withRedis } from "./servers.js";

/** Leases are renewed and swept once a second, so each round strikes at another point of that second. */
const STRIKE_AFTER_MS = [1000, 1330, 1660];

/** Resolves to the milliseconds from the signal to the reply. */
type Mishap = (rig: Rig, afterMs: number) => Promise<number>;

function loseWorker(signal: NodeJS.Signals): Mishap {
  return async (rig, afterMs) => {
    const [worker] = await Promise.all([rig.start("worker"), rig.start("connector")]);
    await rig.connect();
    rig.modelDelayMs = MINUTE;
    const replied = rig.ask(0);
    await new Promise((resolve) => {
      rig.onCall = resolve;
    });
    rig.modelDelayMs = 0;
    await rig.start("worker"); // only now, so that the call is known to be the first one's
    await pause(afterMs);
    const began = performance.now();
    worker.kill(signal);
    await replied;
    return performance.now() - began;
  };
}

const loseConnector: Mishap = async (rig, afterMs) => {
  const [connector] = await Promise.all([rig.start("connector"), rig.start("worker")]);
  await rig.connect();
  await Promise.all([rig.ask(0), rig.start("connector")]);
  await pause(afterMs);
  const began = performance.now();
  connector.kill("SIGKILL");
  await once(connector, "exit");
  await rig.connect();
  await rig.ask(1);
  return performance.now() - began;
};

const MISHAPS: Record<string, Mishap> = {
  "worker killed in a call": loseWorker("SIGKILL"),
  "worker frozen in a call": loseWorker("SIGSTOP"),
  "connector killed": loseConnector,
};

/** How long a reply takes when a process is lost. */
export function benchTakeover(folder: string): Promise<object[]> {
  return withRedis(folder, async (redisUrl) => {
    const rows: object[] = [];
    for (const on of POSTGRES ? [undefined, POSTGRES] : [undefined]) {
      for (const [mishap, run] of Object.entries(MISHAPS)) {
        const times: number[] = [];
        for (const afterMs of STRIKE_AFTER_MS) {
          const round = async (databaseUrl?: string): Promise<number> => {
            const rig = new Rig(join(folder, randomUUID()));
            await rig.configure({ redisUrl, databaseUrl });
            return run(rig, afterMs).finally(() => rig.close());
          };
          times.push(Math.round(await (on ? withDatabase(on, round) : round())));
        }
        const store = on ? "PostgreSQL" : "SQLite";
        rows.push({ store, mishap, "least ms": Math.min(...times), "most ms": Math.max(...times) });
      }
    }
    return rows;
  });
}
