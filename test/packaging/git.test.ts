import { cpSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { it, onTestFinished } from "vitest";
import { CHECKOUT, expectLibrary, expectOnlyTheProduct, expectReplyAndConsole, install, run } from "./installed.js";

/** The checkout as it stands, uncommitted work included. It has no dist/, so only `prepare` can make it work. */
async function gitUrl() {
  const folder = mkdtempSync(join(tmpdir(), "persona-git-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const listed = await run(CHECKOUT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of listed.split("\0").filter((file) => file && existsSync(join(CHECKOUT, file))))
    cpSync(join(CHECKOUT, file), join(folder, file));
  // A second npm installs the build tools in the clone, and would compile SQLite there too. Only it reads this.
  writeFileSync(join(folder, ".npmrc"), "ignore-scripts=true\n");
  await run(folder, "git", "init", "--quiet");
  await run(folder, "git", "add", ".");
  await run(folder, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Copy");
  return `git+${pathToFileURL(folder)}`;
}

it("installed from a git URL, it answers on QQ, serves the console and can be imported", {
  timeout: 240_000,
}, async () => {
  const project = await install(await gitUrl());
  expectOnlyTheProduct(project);
  await expectReplyAndConsole(project);
  await expectLibrary(project);
});
