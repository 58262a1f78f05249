import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { createModel } from "../../adapters/model/client.js";
import { systemClock as clock } from "../../src/clock.js";
import { acceptImported, estimateImported } from "../../src/consolidation/imported.js";
import { isConsolidating, listRuns, openRuns } from "../../src/consolidation/runs.js";
import { spendOf } from "../../src/model/budget.js";
import type { Endpoint } from "../../src/model/port.js";
import { Persona } from "../../src/persona.js";
import { Refusal } from "../../src/refusal.js";
import { LocalQueue } from "../../workers/local-queue.js";
import { type Home, inHome, SILENT, syncVault } from "../home.js";
import { confirm } from "./asking.js";
import { stopRequested } from "./stopping.js";

/** It runs the jobs itself, under leases, so it works whether or not a bridge is running them too. */
export function consolidate({ imported, yes }: { imported?: boolean; yes?: boolean }): Promise<void> {
  return inHome(async (home) => {
    const { store, settings } = home;
    const model = createModel(home.config.model, { clock });
    const [endpoint] = model.route("consolidation");
    if (!endpoint) throw new Refusal("No model is set. Fill in model.apiKey in config.yaml.");
    if (imported && !(await acceptsCost(home, endpoint, yes))) return;
    await syncVault(home);

    const queue = new LocalQueue();
    const ports = { store, settings, model, clock, queue, log: SILENT, random: Math.random };
    const persona = new Persona({
      ...ports,
      connectors: [],
      holder: randomUUID(),
      alone: false,
      concurrency: 1,
      only: ["consolidate", "embed"],
    });
    await persona.open();
    let isStopped = false;
    void stopRequested().then(() => {
      isStopped = true;
    });
    try {
      if (imported) await persona.run(acceptImported);
      await persona.run((tx) => openRuns(tx, null, "owner"));
      while (!isStopped && (await isConsolidating(store))) await pause(50);
      if (!isStopped) await persona.idle();
    } finally {
      await persona.close();
      await model.close();
    }
    await syncVault(home);
    const left = await listRuns(store);
    for (const { conversation, problem, fix } of left)
      console.error(`${conversation} is not finished. ${problem ?? ""} ${fix ?? ""}`);
    if (left.length > 0) process.exitCode = 1;
    else console.log("All that was new is consolidated.");
  });
}

async function acceptsCost({ store }: Home, endpoint: Endpoint, yes: boolean | undefined): Promise<boolean> {
  const { messages, calls, input, output } = await estimateImported(store, endpoint);
  const { tokens, cost } = spendOf(endpoint, input, output);
  console.log(
    `${messages} imported messages: an estimated ${calls} calls to ${endpoint.name} and ${tokens} tokens${endpoint.prices ? ` (${cost.toFixed(2)} at your prices)` : ""}.`,
  );
  if (messages === 0 || yes || (await confirm("Consolidate them?"))) return messages > 0;
  console.log("Nothing was called. Add --yes to go ahead.");
  return false;
}
