import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { renamePatiently } from "../../adapters/files/rename.js";
import { scratchFolder } from "../support/folder.js";

vi.mock("node:fs", { spy: true });

/** Renames a new file over an old one, while the system refuses so many times. */
function renameOn(platform, code: string, refusals: number) {
  const [from, to] = ["new", "old"].map((name) => join(scratchFolder(), name));
  writeFileSync(from, "new");
  writeFileSync(to, "old");
  const system = vi.spyOn(process, "platform", "get").mockReturnValue(platform);
  onTestFinished(() => {
    system.mockRestore();
    vi.mocked(renameSync).mockReset();
  });
  for (let count = 0; count < refusals; count++)
    vi.mocked(renameSync).mockImplementationOnce(() => {
      throw Object.assign(new Error(code), { code });
    });
  renamePatiently(from, to);
  return readFileSync(to, "utf8");
}

it.each(["EPERM", "EACCES", "EBUSY"])("waits out a scanner's %s on Windows", (code) => {
  expect(renameOn("win32", code, 3)).toBe("new");
});

it.each([
  ["a file that stays held", "win32", "EPERM", 100],
  ["a fault that waiting cannot mend", "win32", "ENOSPC", 1],
  ["a refusal on another system", "linux", "EPERM", 1],
])("reports %s", (_, platform, code, refusals) => {
  expect(() => renameOn(platform, code, refusals)).toThrow(code);
});
