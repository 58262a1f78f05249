import { pathToFileURL } from "node:url";
import { it } from "vitest";
import { expectLibrary, expectOnlyTheProduct, expectReplyAndConsole, freshClone, install, run } from "./installed.js";

/** It has no dist/, so only `prepare` can make it work. */
async function gitUrl() {
  const folder = await freshClone();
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
