import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { TerminalConnector } from "../../adapters/terminal/connector.js";
import { configSchema } from "../../config/schema.js";
import { pathOf } from "../../ops/console/paths.js";
import { createConsole } from "../../ops/console/server.js";
import { LocalQueue } from "../../workers/local-queue.js";
import { scratchFolder } from "./folder.js";
import type { World } from "./world.js";

export const CONSOLE_TOKEN = "console-token-3e9a71";
/** The headers of the Chinese page. */
export const IN_CHINESE = { "console-language": "zh" };

/** The console of a test's world, in this process. `read` and `act` call its API with the token. */
export async function consoleOf(world: World, more = {}) {
  const config = configSchema.parse({ console: { token: CONSOLE_TOKEN } });
  const { store, settings, engine, model, clock, log } = world;
  const home = { folder: scratchFolder(), config, settings, store };
  const page = new TerminalConnector(clock, () => {}, "console");
  const context = {
    home,
    engine,
    model,
    clock,
    log,
    page,
    queue: new LocalQueue(),
    config: () => config,
    restart() {},
    ...more,
  };
  const routes = [];
  const app = await createConsole(context, (route) => routes.push(route));
  onTestFinished(() => app.close());
  const call = async (options, headers) => {
    const response = await app.inject({
      ...options,
      headers: { authorization: `Bearer ${CONSOLE_TOKEN}`, ...headers },
    });
    await world.settle();
    if (response.statusCode !== 200) throw new Error(`${response.statusCode} ${response.json().error}`);
    return response.json();
  };
  return {
    app,
    context,
    routes,
    read: (name, query = {}, headers = {}) => call({ url: `${pathOf(name)}?${new URLSearchParams(query)}` }, headers),
    act: (name, payload = {}, headers = {}) => call({ method: "POST", url: pathOf(name), payload }, headers),
    /** Listens, and resolves to a tab that is logged in and shows `place`, as in `outbox?state=unknown`. */
    async visit(place, options = {}) {
      const origin = await app.listen({ host: "127.0.0.1", port: 0 });
      const tab = await openTab(options);
      await tab.request.post(`${origin}/login`, { data: { secret: CONSOLE_TOKEN }, headers: { origin } });
      await tab.goto(`${origin}/#/${place}`);
      return tab;
    },
  };
}

const CHROMIUM = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find(existsSync);

/** In CI a missing browser fails the tests instead. */
export const lacksChromium = !CHROMIUM && !process.env.CI;

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/** A tab in English. The test fails if the page throws or breaks its content security policy. */
export async function openTab(options = {}) {
  const args = ["--disable-background-networking", "--disable-component-update", "--enable-unsafe-swiftshader"];
  browser ??= chromium.launch({ executablePath: CHROMIUM ?? "chromium", args });
  const context = await (await browser).newContext({ locale: "en-GB", ...options });
  const tab = await context.newPage();
  const faults = [];
  tab.on("pageerror", (error) => faults.push(error.message));
  tab.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return tab;
}
