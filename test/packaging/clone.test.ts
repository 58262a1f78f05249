import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { expectReplyAndConsole, freshClone, run } from "./installed.js";

it("a fresh clone installs and builds at its first command, and answers on QQ", { timeout: 240_000 }, async () => {
  const clone = await freshClone();
  expect(await run(clone, "npm", "run", "--prefer-offline", "cli", "--", "--help")).toContain("doctor");
  chmodSync(join(clone, "dist/bin/main.js"), 0o755);
  await expectReplyAndConsole(clone, "dist/bin/main.js");
});
