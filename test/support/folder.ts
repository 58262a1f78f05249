import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder that lasts for one test. Its name has a space and Chinese in it, as a Windows user's has. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "persona 测试-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
