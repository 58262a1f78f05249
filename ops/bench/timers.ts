import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { PersonaRuntime } from "../library/index.js";

const SECONDS = 15;

/** The CPU that an idle runtime uses, with no timer armed and with one in each of 10,000 conversations. */
export async function benchTimers(folder: string): Promise<object[]> {
  const rows: object[] = [];
  for (const timers of [0, 10_000]) {
    const runtime = new PersonaRuntime({
      file: join(folder, `${timers}.db`),
      config: { turn: { settleMs: 0 }, budget: { tokensPerDay: null } },
      model: { complete: () => ({ decision: { say: [], nextCheckAt: "+30d" } }) },
    });
    await runtime.open();
    await Promise.all(
      Array.from({ length: timers }, (_, n) => runtime.accept({ id: "1", speaker: { id: `p${n}` }, text: "later" })),
    );
    await runtime.idle();
    await pause(SECONDS * 1000); // for the garbage of setting up to be collected

    const before = process.cpuUsage();
    await pause(SECONDS * 1000);
    const { user, system } = process.cpuUsage(before);
    rows.push({ timers, "idle CPU, ms a second": Number(((user + system) / 1000 / SECONDS).toFixed(2)) });
    await runtime.close();
  }
  return rows;
}
