import { join } from "node:path";
import { it } from "vitest";
import { scratchFolder } from "../support/folder.js";
import { CHECKOUT, expectLibrary, expectOnlyTheProduct, expectReplyAndConsole, install, run } from "./installed.js";

/** `npm run test:packaging` has just built the checkout, so there is nothing to prepare. */
async function tarball() {
  const folder = scratchFolder();
  const name = await run(CHECKOUT, "npm", "pack", "--silent", "--ignore-scripts", "--pack-destination", folder);
  return join(folder, name.trim());
}

it("installed from npm pack, it answers on QQ, serves the console and can be imported", {
  timeout: 240_000,
}, async () => {
  const project = await install(await tarball());
  expectOnlyTheProduct(project);
  await expectReplyAndConsole(project);
  await expectLibrary(project);
});
