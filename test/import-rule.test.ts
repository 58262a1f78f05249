import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, it } from "vitest";
import { scratchFolder } from "./support/folder.js";

const ALLOWED = {
  src: [],
  adapters: ["src"],
  workers: ["src"],
  config: ["src"],
  ops: ["src", "adapters", "workers", "config"],
};

it("the linter refuses exactly the imports that point the wrong way", () => {
  const root = scratchFolder();
  copyFileSync("biome.json", join(root, "biome.json"));
  const forbidden = ["src/a/driver.ts"];
  for (const [from, allowed] of Object.entries(ALLOWED)) {
    mkdirSync(join(root, from, "a"), { recursive: true });
    for (const to of [...Object.keys(ALLOWED), "test"].filter((folder) => folder !== from)) {
      writeFileSync(join(root, from, "a", `${to}.ts`), `export { x } from "../../${to}/b/c.js";\n`);
      if (!allowed.includes(to)) forbidden.push(`${from}/a/${to}.ts`);
    }
  }
  writeFileSync(join(root, "src/a/driver.ts"), 'export { x } from "better-sqlite3";\n');
  const args = [
    resolve("node_modules/@biomejs/biome/bin/biome"),
    "lint",
    "--vcs-enabled=false",
    "--reporter=github",
    "--max-diagnostics=none",
  ];
  const { stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" });
  const refused = [...stdout.replaceAll("\\", "/").matchAll(/noRestrictedImports,file=.*?(\w+\/a\/\w+\.ts)/g)].map(
    ([, file]) => file,
  );
  expect(refused.sort()).toEqual(forbidden.sort());
});
