import { join } from "node:path";
import { expect, it } from "vitest";
import { overridesFile } from "../../config/character-files.js";
import { outputPath } from "../../ops/cli/terminal/output-path.js";
import { scratchFolder } from "../support/folder.js";

it("keeps an export from replacing the overrides, without which the config would not load", () => {
  const home = scratchFolder();
  expect(() => outputPath(home, overridesFile(home))).toThrow("the home's own files");
  expect(outputPath(home, join(home, "export.json"))).toBe(join(home, "export.json"));
});
