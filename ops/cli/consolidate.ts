import { acceptImported, estimateImported } from "../../src/consolidation/imported.js";
import { isConsolidating, listRuns, openRuns } from "../../src/consolidation/runs.js";
import type { Endpoint } from "../../src/model/port.js";
import { type Home, syncVault } from "../home.js";
import { confirm } from "./asking.js";
import { costInWords, runJobs, withModel } from "./jobs.js";

export function consolidate({ imported, yes }: { imported?: boolean; yes?: boolean }): Promise<void> {
  return withModel(async (home, model, endpoint) => {
    if (imported && !(await acceptsCost(home, endpoint, yes))) return;
    await runJobs(home, model, {
      kinds: ["consolidate", "embed"],
      async start(tx) {
        if (imported) await acceptImported(tx);
        await openRuns(tx, null, "owner");
      },
      isUnderWay: isConsolidating,
    });
    await syncVault(home);
    const left = await listRuns(home.store);
    for (const { conversation, problem, fix } of left)
      console.error(`${conversation} is not finished. ${problem ?? ""} ${fix ?? ""}`);
    if (left.length > 0) process.exitCode = 1;
    else console.log("All that was new is consolidated.");
  });
}

async function acceptsCost({ store }: Home, endpoint: Endpoint, yes: boolean | undefined): Promise<boolean> {
  const { messages, ...estimate } = await estimateImported(store, endpoint);
  console.log(`${messages} imported messages: ${costInWords(endpoint, estimate)}.`);
  if (messages === 0 || yes || (await confirm("Consolidate them?"))) return messages > 0;
  console.log("Nothing was called. Add --yes to go ahead.");
  return false;
}
