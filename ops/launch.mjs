// Behind `npm start` and `npm test`: installs and builds whatever is missing or stale, then runs the program in this
// same process, so that signals reach it. Plain JavaScript with no dependencies, since it runs before either exists.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const PROGRAMS = {
  cli: "dist/bin/main.js",
  bench: "dist/ops/bench/main.js",
  test: "node_modules/vitest/vitest.mjs",
};
const BUILT = "dist/.built";

const root = fileURLToPath(new URL("..", import.meta.url));
const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function npm(...args) {
  // Through node, because Windows can start npm.cmd only in a shell. Its output stays off stdout, which is the program's.
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, ...args], {
    cwd: root,
    stdio: ["ignore", 2, 2],
  });
  if (status === 0) return;
  console.error(`"npm ${args.join(" ")}" failed; its own message is above.`);
  process.exit(1);
}

function sources() {
  const { include } = JSON.parse(readFileSync(join(root, "tsconfig.json"), "utf8"));
  const within = (folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name));
  return ["package-lock.json", "tsconfig.json", ...include, ...include.flatMap(within)];
}

function install() {
  if (changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json")) return;
  console.error("正在安装依赖，可能需要几分钟 / Installing dependencies, which can take a few minutes");
  npm("ci", "--include=dev", "--no-audit", "--no-fund");
}

function build() {
  if (sources().every((path) => changedAt(path) <= changedAt(BUILT))) return;
  rmSync(join(root, "dist"), { recursive: true, force: true });
  npm("run", "--silent", "build");
  writeFileSync(join(root, BUILT), "");
}

const [name, ...args] = process.argv.slice(2);
if (name === "prepare") {
  // npm runs this after an install and before a pack, and so twice for a git URL.
  build();
} else {
  install();
  build();
  const program = join(root, PROGRAMS[name]);
  process.argv = [process.execPath, program, ...(name === "test" ? ["run"] : []), ...args];
  await import(pathToFileURL(program));
}
