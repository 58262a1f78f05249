import { mkdtempSync, rmSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { t } from "../../../src/base/index.js";
import { createConsole } from "../../console/server.js";
import { DISCLAIMER, openDemo } from "../../demo/demo.js";
import { print } from "../../home/language.js";
import { createLog } from "../../home/logger.js";
import { stopRequested } from "../terminal/stopping.js";
import { loginSteps } from "./console.js";

/** Serves the console of a scripted week, in a home that goes when it stops. */
export async function demo(): Promise<void> {
  const stopped = stopRequested();
  print(DISCLAIMER, t("正在度过一周…", "Living through a week…"));
  const folder = mkdtempSync(join(tmpdir(), "persona-demo-"));
  try {
    const { context, close } = await openDemo(folder, await createLog("error"));
    // A copy, or the port that it is given would read as a change that awaits a restart.
    const config = { ...context.home.config, console: structuredClone(context.home.config.console) };
    const { listen } = config.console;
    const app = await createConsole(context);
    await app.listen(listen);
    listen.port = (app.server.address() as AddressInfo).port;
    print(...(await loginSteps({ ...context.home, config })), t("按 Ctrl-C 结束。", "Ctrl-C ends it."));
    await stopped;
    await app.close();
    await close();
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
