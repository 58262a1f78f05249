import { retryTurns } from "../../src/turn/retry.js";
import { failedTurns } from "../../src/turn/turns.js";
import { inHome, isRunning, transactionsOf } from "../home.js";
import { stamp } from "./printing.js";

export function list(): Promise<void> {
  return inHome(async ({ store, config }) => {
    const turns = await failedTurns(store);
    if (turns.length === 0) console.log("No turn has failed.");
    for (const { id, conversation, startedAt, problem, fix } of turns) {
      console.log(`${id}  ${stamp(startedAt, config)}  ${conversation}\n    ${problem} ${fix}`);
    }
  });
}

export function retry(id: number | undefined): Promise<void> {
  return inHome(async (home) => {
    const count = await transactionsOf(home).run((tx) => retryTurns(tx, id));
    const when = isRunning(home.folder) ? "now" : "at the next start";
    console.log(`Failed turns to be tried again ${when}: ${count}. No model is paused any more.`);
  });
}
