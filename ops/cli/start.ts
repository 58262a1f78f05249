import { join } from "node:path";
import { writeFirstConfig } from "../../config/example.js";
import { loadConfig } from "../../config/load.js";
import { runBridge } from "../bridge.js";
import { homeFolder, lockForBridge, openHome } from "../home.js";
import { createLog } from "../logger.js";
import { napCatSteps } from "./printing.js";
import { stopRequested } from "./stopping.js";

export async function start(): Promise<void> {
  const stopped = stopRequested();
  const folder = homeFolder();
  const file = join(folder, "config.yaml");
  const isFirst = writeFirstConfig(folder);
  const config = loadConfig(folder);
  const lock = lockForBridge(folder, config);
  const home = await openHome(folder, config);
  const log = await createLog(config.logLevel);
  if (isFirst) {
    const fillIn = "填入 model.apiKey 并保存 / Fill in model.apiKey there, and save.";
    console.log([`已生成配置 / Wrote ${file}`, fillIn, "", ...napCatSteps(config), ""].join("\n"));
  }
  if (!config.model.main)
    log.warn({ file }, "No model is set, so messages are stored but not answered. Fill in model.apiKey.");
  if (config.connectors.length === 0)
    log.warn({ file }, "No connector is set, so nothing will be heard. Add one to connectors.");
  try {
    await runBridge(home, log, stopped);
  } finally {
    await home.store.close();
    lock.release();
  }
}
