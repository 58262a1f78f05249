import { execFile, spawn } from "node:child_process";
import { constants, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";
import { prepareBridge } from "../support/bridge.js";
import { scratchFolder } from "../support/folder.js";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

const SQLITE = "node_modules/better-sqlite3";
const BINDING = `${SQLITE}/build/Release/better_sqlite3.node`;
const SHIPPED = /^(package\.json|LICENSE|README.*\.md|docs\/.+|dist\/(adapters|bin|config|ops|src|workers)\/.+)$/;

/** With no compiler, an install that would compile fails at once. */
export async function run(cwd, program, ...args) {
  const env = { ...process.env, NODE_ENV: undefined, CC: "false", CXX: "false" };
  return (await promisify(execFile)(program, args, { cwd, env })).stdout;
}

/**
 * Installs `spec` in a new project. Compiling SQLite takes minutes, so the dependencies' install scripts are denied and
 * the checkout's compiled binding is put in instead. `--ignore-scripts` would also skip the package's own `prepare`.
 */
export async function install(spec) {
  const project = scratchFolder();
  const { version } = JSON.parse(readFileSync(join(CHECKOUT, SQLITE, "package.json"), "utf8"));
  const manifest = {
    allowScripts: { "better-sqlite3": false, "msgpackr-extract": false },
    overrides: { "better-sqlite3": version },
  };
  writeFileSync(join(project, "package.json"), JSON.stringify(manifest));
  await run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", spec);
  cpSync(join(CHECKOUT, BINDING), join(project, BINDING), { mode: constants.COPYFILE_EXCL });
  return project;
}

export function expectOnlyTheProduct(project) {
  const root = join(project, "node_modules/persona-bridge");
  const files = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)))
    .filter((file) => !file.startsWith("node_modules/"));
  expect(files.filter((file) => !SHIPPED.test(file) || /\.test\.|\/bench\/|\/\./.test(file))).toEqual([]);
  expect(files).toContain("dist/ops/library/index.d.ts");
  for (const [file, names] of [
    ["bin/LICENSES.md", "## fastify"],
    ["ops/console/public/LICENSES.md", "## preact"],
    ["ops/stage/public/LICENSES.md", "## untitled-pixi-live2d-engine"],
    ["ops/stage/public/LICENSE-Live2D.md", "Live2D Open Software License"],
  ])
    expect(readFileSync(join(root, "dist", file), "utf8")).toContain(names);
}

export async function expectReplyAndConsole(project) {
  const bridge = await prepareBridge();
  const { listen } = Object(bridge.config.console);
  bridge.configure({ console: { listen, token: "console-token" } });
  bridge.spawn = (...args) => {
    const env = { ...process.env, PERSONA_HOME: bridge.home };
    const child = spawn(join(project, "node_modules/.bin/persona-bridge"), args, { cwd: bridge.home, env });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  };
  await bridge.start();
  bridge.qq.private(20001, "在吗");
  await bridge.qq.sees("private:20001", "嗯");

  const get = (path) =>
    fetch(new URL(path, `http://127.0.0.1:${listen}`), { headers: { authorization: "Bearer console-token" } });
  const [, script] = /<script [^>]*src="([^"]+)"/.exec(await (await get("/")).text());
  expect((await get(script)).headers.get("content-type")).toMatch(/^text\/javascript/);
  expect([(await get("/api/frame")).status, (await get("/metrics")).status]).toEqual([200, 200]);
  expect(await bridge.stop("SIGTERM")).toBe(0);
}

export async function expectLibrary(project) {
  const host = `
    import { PersonaRuntime } from "persona-bridge";
    const runtime = new PersonaRuntime({ file: "persona.db", autoSchedule: false });
    await runtime.open();
    console.log((await runtime.accept({ id: "1", speaker: { id: "a" }, text: "hello" })).status);
    await runtime.close();`;
  expect(await run(project, process.execPath, "--input-type=module", "--eval", host)).toBe("pending\n");
}
