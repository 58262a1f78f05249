import { renameSync } from "node:fs";

/** A second in all. */
const WAITS_MS = [10, 20, 40, 80, 150, 300, 400];
const HELD = /^(EPERM|EACCES|EBUSY)$/;

/** As `renameSync`, but waits out the virus scanner or indexer that on Windows holds a new file for a moment. */
export function renamePatiently(from: string, to: string): void {
  for (const waitMs of process.platform === "win32" ? WAITS_MS : []) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      if (!HELD.test((error as NodeJS.ErrnoException).code ?? "")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, waitMs);
    }
  }
  renameSync(from, to);
}
