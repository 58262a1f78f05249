import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { prepareBridge, until } from "../support/bridge.js";

const command = (name, body) => `{ name: "x", commands: [{ name: "${name}", run() { ${body} } }] }`;
const stray = 'throw new Error("oops7")';

it("loads files and packages from the home, and outlives their stray errors", { timeout: 90_000 }, async () => {
  const files = {
    "my plugins/hello.mjs": /```js\n(.*?)```/s.exec(readFileSync("docs/plugins.md", "utf8"))[1],
    "timer.mjs": `export default ${command("timer", `setTimeout(() => { ${stray} }); return "timed"`)}`,
    "promise.mjs": `export default ${command("promise", `(async () => { ${stray} })(); return "promised"`)}`,
    "early.mjs": `setTimeout(() => { ${stray} }); export default { name: "x" }`,
    "slow.mjs": 'await new Promise((go) => setTimeout(go, 50)); export default { name: "x" }',
    "broken.mjs": stray,
    "node_modules/old/index.js": `module.exports = ${command("old", 'return "required"')}`,
    "node_modules/@a/new/package.json": '{ "exports": { "import": "./main.mjs" } }',
    "node_modules/@a/new/main.mjs": `export default ({ word }) => (${command("new", "return word")})`,
  };
  const plugins = {
    hello: { from: ".\\my plugins\\hello.mjs" },
    ...Object.fromEntries(["timer", "promise", "early", "slow", "broken"].map((it) => [it, { from: `${it}.mjs` }])),
    old: { from: "old" },
    new: { from: "@a/new", options: { word: "imported" } },
    absent: { from: "./absent.mjs" },
  };
  const bridge = await prepareBridge({ owners: [30001], plugins });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(bridge.home, name)), { recursive: true });
    writeFileSync(join(bridge.home, name), text);
  }
  await bridge.start();
  const { qq } = bridge;
  for (const [name, answer] of Object.entries({
    timer: "timed",
    promise: "promised",
    old: "required",
    new: "imported",
    你好: "这是第 1 次",
  })) {
    qq.group(500, 20001, `/${name}`, { mention: false });
    await until(() => qq.sends.some(({ text }) => text.includes(answer)));
  }
  await until(() => qq.sends.some(({ text }) => text.includes("broken")));
  const { alerts } = await bridge.status();
  expect(alerts.map(({ cause }) => cause.slice("plugin:".length)).sort()).toEqual([
    "absent:load",
    "broken:load",
    "early:run",
    "promise:run",
    "timer:run",
  ]);
  expect([JSON.stringify([alerts, qq.sends]).includes("oops7"), bridge.output.includes("oops7")]).toEqual([
    false,
    true,
  ]);
  expect(await bridge.stop("SIGTERM")).toBe(0);
});
