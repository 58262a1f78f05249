import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { loadConfig } from "../../config/load.js";
import { ConfigError } from "../../config/problem.js";

export function homeWith(files = {}) {
  const home = mkdtempSync(join(tmpdir(), "persona-config-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(home, name), content);
  return home;
}

/** Takes the file's text or bytes, or an object to write as JSON. */
export function load(config, env = {}, files = {}) {
  const content = typeof config === "string" || Buffer.isBuffer(config) ? config : JSON.stringify(config, null, 2);
  return loadConfig(homeWith({ "config.yaml": content, ...files }), env);
}

/** The message with which the config is refused. */
export function refusal(config, env = {}, files = {}) {
  try {
    load(config, env, files);
  } catch (error) {
    if (error instanceof ConfigError) return error.message;
    throw error;
  }
  throw new Error("The config was accepted");
}
