import { retryTurns } from "../../src/turn/retry.js";
import { failedTurns } from "../../src/turn/turns.js";
import { inHome, transactionsOf } from "../home.js";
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
    console.log(
      `Failed turns that will be tried again, once their connector runs: ${count}. Paused models get another try too.`,
    );
  });
}
