import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import pg from "pg";
import { MINUTE } from "../../src/clock.js";
import { Rig, withRedis } from "./rig.js";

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

/** Runs `use` with the URL of an empty database on that server, which is dropped afterwards. */
async function withDatabase<T>(server: string, use: (databaseUrl: string) => Promise<T>): Promise<T> {
  const name = `bench_${randomUUID().replaceAll("-", "")}`;
  const client = await new pg.Client(server).connect();
  try {
    await client.query(`create database ${name}`);
    const { href } = Object.assign(new URL(server), { pathname: name });
    return await use(href).finally(() => client.query(`drop database ${name} with (force)`));
  } finally {
    await client.end();
  }
}

/** How long a reply takes when a process is lost. `BENCH_DATABASE_URL` names a PostgreSQL server to time as well. */
export function benchTakeover(folder: string): Promise<object[]> {
  const server = process.env.BENCH_DATABASE_URL;
  return withRedis(folder, async (redisUrl) => {
    const rows: object[] = [];
    for (const on of server ? [undefined, server] : [undefined]) {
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
