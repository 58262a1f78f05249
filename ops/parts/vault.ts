import { join } from "node:path";
import { Vault } from "../../adapters/vault/vault.js";
import { type Clock, SECOND } from "../../src/base/index.js";
import type { Engine } from "../../src/engine/index.js";
import type { Log } from "../../src/ports/index.js";
import { dropVault } from "../home/home.js";

const ROUND_MS = 2 * SECOND;
const FOLDERS_A_ROUND = 40;

/** Keeps the home's vault in step while the bridge runs. Returns a function that does one last round and stops. */
export function keepVault(folder: string, engine: Engine, clock: Clock, log: Log): () => Promise<void> {
  const vault = new Vault(join(folder, "vault"), engine);
  let wasKept = true;
  let lastProblem = "";
  let running = Promise.resolve();
  let timer: unknown;

  async function round(): Promise<void> {
    try {
      const isKept = engine.settings.memory.vault;
      if (isKept) await vault.syncSome(FOLDERS_A_ROUND);
      else if (wasKept) await dropVault(folder, engine);
      wasKept = isKept;
    } catch (error) {
      const { message } = error as Error;
      if (message !== lastProblem) log.warn({}, `The vault cannot be kept up to date. ${message}`);
      lastProblem = message;
    }
  }

  function later(): void {
    timer = clock.setTimeout(() => {
      running = round().then(later);
    }, ROUND_MS);
  }

  later();
  return async () => {
    await running;
    clock.clearTimeout(timer);
    await round();
  };
}
