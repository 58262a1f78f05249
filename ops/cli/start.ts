import { join } from "node:path";
import { writeFirstConfig } from "../../config/example.js";
import { type Config, loadConfig } from "../../config/load.js";
import type { Log } from "../../src/log.js";
import { runBridge } from "../bridge.js";
import { type Home, homeFolder, lockForBridge, openHome } from "../home.js";
import { createLog } from "../logger.js";
import { loginSteps } from "./console.js";
import { napCatSteps } from "./printing.js";
import { stopRequested } from "./stopping.js";

export async function start(): Promise<void> {
  const stopped = stopRequested();
  const folder = homeFolder();
  const isFirst = writeFirstConfig(folder);
  if (isFirst) console.log(`已生成配置 / Wrote ${join(folder, "config.yaml")}`);
  const config = loadConfig(folder);
  const log = await createLog(config.logLevel);
  let isAgain = await runOnce(folder, config, log, stopped, async (home) =>
    console.log([...(isFirst ? napCatSteps(config) : []), ...(await loginSteps(home)), ""].join("\n")),
  );
  while (isAgain) isAgain = await runOnce(folder, loadConfig(folder), log, stopped);
}

/** True if it ended because the console asked for a restart. */
async function runOnce(
  folder: string,
  config: Config,
  log: Log,
  stopped: Promise<unknown>,
  greet?: (home: Home) => Promise<void>,
): Promise<boolean> {
  const file = join(folder, "config.yaml");
  const lock = lockForBridge(folder, config);
  const home = await openHome(folder, config);
  await greet?.(home);
  if (!config.model.main)
    log.warn({ file }, "No model is set, so messages are stored but not answered. Fill in model.apiKey.");
  if (config.connectors.length === 0)
    log.warn({ file }, "No connector is set, so nothing will be heard. Add one to connectors.");
  let restart = (): void => {};
  const isAgain = Promise.race([
    stopped.then(() => false),
    new Promise<boolean>((resolve) => {
      restart = () => resolve(true);
    }),
  ]);
  try {
    await runBridge(home, { log, stopped: isAgain, restart });
    return await isAgain;
  } finally {
    await home.store.close();
    lock.release();
  }
}
