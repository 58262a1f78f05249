#!/usr/bin/env node
// The command inside the image. Nothing outside a container can reach its loopback, so an empty home's first config
// listens on every address. A config that exists is never touched.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeFirstConfig } from "../../dist/config/example.js";

const home = process.env.PERSONA_HOME;
if (writeFirstConfig(home)) {
  const file = join(home, "config.yaml");
  const text = readFileSync(file, "utf8");
  writeFileSync(file, text.replaceAll('listen: "127.0.0.1:', 'listen: "0.0.0.0:').replace("//127.0.0.1:", "//bridge:"));
  if (process.env.REDIS_URL) appendFileSync(file, `\nredisUrl: \${REDIS_URL}\n`);
}
await import("../../dist/bin/main.js");
