import { realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { t, UserError } from "../src/base/index.js";
import { PURPOSES } from "../src/ports/index.js";
import { Draft, type Key, type Value } from "./draft.js";
import { type Parsed, parseSource, readSource } from "./load.js";
import { THINKING_SWITCHES } from "./model.js";
import { ConfigError, showProblems } from "./problem.js";
import { MAX_FILE_KIB } from "./text.js";
import { joined } from "./wording.js";

/** A key, and its new value. Without one, the key is removed. */
export type Edit = [path: Key[], value?: Value];

const ENDPOINT = ["provider", "baseUrl", "apiKey", "name"];
const PRICES = ["prices", "prices.input", "prices.cachedInput", "prices.output"];
const FORM = ["json", ...THINKING_SWITCHES.map((field) => `extraBody.${field}`)];
const CHAT_ENDPOINTS = ["model", "model.fallbacks.*", ...PURPOSES.map((purpose) => `model.routes.${purpose}`)];

/** All that a program may change. Nothing here names a file, a command, a proxy or a platform's host. */
const EDITABLE = new Set([
  ...ENDPOINT.flatMap((key) => [`model.${key}`, `model.fallbacks.*.${key}`]),
  ...CHAT_ENDPOINTS.flatMap((at) => FORM.map((key) => `${at}.${key}`)),
  ...[...CHAT_ENDPOINTS, "model.embeddings"].flatMap((at) => PRICES.map((key) => `${at}.${key}`)),
  "model.fallbacks",
  "model.paidRetries",
  "budget.tokensPerDay",
  "budget.costPerDay",
  ...["name", "instructions", "language", "timezone"].map((key) => `persona.${key}`),
  "owners.*",
  "trialNewGroups",
  "characters.default",
  "characters.bindings.*",
  ...["in", "character", "notes"].map((key) => `characters.bindings.*.${key}`),
  "connectors.*",
  ...["type", "id", "listen", "token", "appId", "secret", "acceptRisk"].map((key) => `connectors.*.${key}`),
]);

export function valueAt(written: unknown, path: readonly Key[]): unknown {
  return path.reduce((value, key) => Object(value)[key], written);
}

/**
 * Changes `config.yaml` whole or not at all, and only to a text that the loader accepts. `plan` is shown the file as
 * it stands. A key that already has its value is not touched, so a `${NAME}` outlives a form that is saved as it was.
 */
export function editConfig(home: string, plan: (now: Parsed) => Edit[], env: NodeJS.ProcessEnv = process.env): void {
  const source = readSource(home, env);
  const now = parseSource(source);
  const draft = new Draft(source.text.replace(/\r\n?/g, "\n"));
  for (const [path, value] of plan(now)) {
    const name = path.map((key) => (typeof key === "number" ? "*" : key)).join(".");
    if (!EDITABLE.has(name))
      throw new UserError(
        t(`${name} 只能直接在 config.yaml 里修改。`, `${name} can be changed only in config.yaml itself.`),
      );
    if (valueAt(now.written, path) === value) continue;
    if (value === undefined) draft.remove(path);
    else draft.set(path, value);
  }
  const text = source.text.includes("\r\n") ? String(draft).replaceAll("\n", "\r\n") : String(draft);
  if (Buffer.byteLength(text) > MAX_FILE_KIB * 1024)
    throw new UserError(
      t(`config.yaml 会超过 ${MAX_FILE_KIB} KiB。`, `config.yaml would be over ${MAX_FILE_KIB} KiB.`),
    );
  try {
    parseSource({ ...source, text });
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    // The lines are those of a text that nobody will see.
    const problems = showProblems(error.problems.map(({ path, message }) => ({ path, message })));
    throw new UserError(joined([t("没有保存。", "Nothing was saved."), ...problems], "\n"));
  }
  replaceFile(realpathSync(source.file), text);
}

function replaceFile(file: string, text: string): void {
  const part = `${file}.${process.pid}.part`;
  try {
    writeFileSync(part, text, { mode: 0o600, flush: true });
    renameSync(part, file);
  } catch (error) {
    rmSync(part, { force: true });
    const { code } = error as NodeJS.ErrnoException;
    throw new UserError(
      t(
        `config.yaml 无法写入（${code}）。请关掉占用它的程序，或检查所在文件夹的权限。`,
        `config.yaml cannot be written (${code}). Close what holds it, or check its folder's permissions.`,
      ),
    );
  }
}
