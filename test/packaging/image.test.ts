import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { loadConfig } from "../../config/load.js";
import { scratchFolder } from "../support/folder.js";
import { CHECKOUT } from "./installed.js";

it("the image's command writes a first config that can be reached from outside, and leaves any other alone", () => {
  const home = scratchFolder();
  const file = join(home, "config.yaml");
  const env = { PERSONA_HOME: home, REDIS_URL: "redis://redis:6379" };
  const printLink = () =>
    execFileSync(process.execPath, [join(CHECKOUT, "ops/deploy/entry.mjs"), "console"], { env, encoding: "utf8" });

  expect(printLink()).toContain("http://127.0.0.1:6180/login#");
  expect(loadConfig(home, env)).toMatchObject({
    redisUrl: env.REDIS_URL,
    console: { listen: { host: "0.0.0.0", port: 6180 } },
    connectors: [{ listen: { host: "0.0.0.0", port: 6199 } }],
  });
  expect(readFileSync(file, "utf8")).toContain("ws://bridge:6199/onebot/v11/ws");

  const edited = 'console: { listen: "127.0.0.1:7000" }';
  writeFileSync(file, edited);
  expect(printLink()).toContain(":7000/login#");
  expect(readFileSync(file, "utf8")).toBe(edited);
});
