import { readFault, sentences, t } from "../../../src/base/index.js";
import { acceptImported, estimateImported, isConsolidating, listRuns, openRuns } from "../../../src/memory/index.js";
import type { Endpoint } from "../../../src/ports/index.js";
import { costInWords } from "../../home/estimate.js";
import { type Home, syncVault } from "../../home/home.js";
import { print, printError } from "../../home/language.js";
import { confirm } from "../terminal/asking.js";
import { runJobs, withModel } from "../terminal/jobs.js";
import { NOTHING_CALLED } from "../terminal/words.js";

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
    const left = (await listRuns(home.store)).map(readFault);
    for (const { conversation, problem, fix } of left)
      printError(
        t(
          `${conversation} 还没有整理完。${sentences(problem, fix).zh}`,
          `${conversation} is not finished. ${problem ?? ""} ${fix ?? ""}`,
        ),
      );
    if (left.length > 0) process.exitCode = 1;
    else print(t("新消息都已整理完。", "All that was new is consolidated."));
  });
}

async function acceptsCost({ store }: Home, endpoint: Endpoint, yes: boolean | undefined): Promise<boolean> {
  const { messages, ...estimate } = await estimateImported(store, endpoint);
  const cost = costInWords(endpoint, estimate);
  print(t(`导入的消息有 ${messages} 条：${cost.zh}。`, `${messages} imported messages: ${cost}.`));
  if (messages === 0 || yes || (await confirm(t("整理它们吗？", "Consolidate them?")))) return messages > 0;
  print(NOTHING_CALLED);
  return false;
}
