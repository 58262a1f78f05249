import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { TerminalConnector } from "../../adapters/terminal/connector.js";
import type { Log } from "../../src/ports/index.js";
import { raiseAlert } from "../../src/store/index.js";
import { LocalQueue } from "../../workers/local-queue.js";
import type { Context } from "../console/context.js";
import { engineOf, openHome } from "../home/home.js";
import { engineSettings } from "../home/settings.js";
import { watchConfig } from "../parts/live-config.js";
import { LINES, liveWeek, weekStart } from "./live.js";
import { PRICES, ScriptedModel } from "./model.js";
import { ScriptedPlatform } from "./platform.js";
import { PEOPLE, TEXTS } from "./script.js";
import { Timeline } from "./timeline.js";

export const DISCLAIMER = TEXTS.disclaimer;

/** What the console shows as set up. No connector or model client is ever made from it. */
const CONFIG = {
  owners: [PEOPLE.owner.id],
  model: { baseUrl: "http://scripted.invalid", name: "scripted", prices: PRICES },
  life: { bedtime: "23:30", day: true },
  memory: { promptDays: 8, vault: false },
  budget: { tokensPerDay: 100_000, costPerDay: 0.5 },
  console: { listen: "127.0.0.1:0" },
  connectors: [
    { type: "onebot", id: "qq", listen: "127.0.0.1:0", token: randomUUID() },
    { type: "bilibili", id: "bilibili", acceptRisk: true, rooms: [880001] },
  ],
};

export interface Demo {
  context: Context;
  close(): Promise<void>;
}

/** The real persona in an empty `folder`, a week into its life and still running. */
export async function openDemo(folder: string, log: Log): Promise<Demo> {
  writeFileSync(join(folder, "config.yaml"), stringify(CONFIG));
  const home = await openHome(folder);
  const { store, settings } = home;
  const clock = new Timeline(weekStart(Date.now(), settings.persona.timezone));
  const platforms = { qq: new ScriptedPlatform("qq", clock), bilibili: new ScriptedPlatform("bilibili", clock) };
  const page = new TerminalConnector(clock, () => {}, "console");
  const ports = { clock, log, model: new ScriptedModel(LINES, clock), queue: new LocalQueue() };
  const engine = engineOf(home, { ...ports, connectors: [...Object.values(platforms), page], soleName: "demo" });
  await engine.open();
  await liveWeek(engine, clock, platforms);
  await engine.run((tx) => raiseAlert(tx, { cause: "demo", problem: DISCLAIMER, fix: TEXTS.forReal }));

  let { config } = home;
  const closing = new AbortController();
  const { reload, stop } = watchConfig(folder, clock, {
    changed(edited) {
      config = edited;
      return engine.updateSettings(engineSettings(edited));
    },
    refused: async (why) => log.error({}, why.en),
  });
  return {
    // The stand-ins stay whatever is set up, so a restart has nothing to change.
    context: {
      ...ports,
      home,
      engine,
      page,
      reload,
      closing: closing.signal,
      config: () => config,
      restart() {},
      isDemo: true,
    },
    async close() {
      closing.abort();
      stop();
      await engine.close();
      await store.close();
    },
  };
}
