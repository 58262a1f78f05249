import { readFileSync, statSync } from "node:fs";
import { ConfigError } from "./problem.js";

export const MAX_FILE_KIB = 256;

/** Undefined if there is no such file. */
export function readText(file: string, maxKib = MAX_FILE_KIB): string | undefined {
  let message = `is over ${maxKib} KiB; check that it is the right file, and shorten it`;
  try {
    if (statSync(file).size <= maxKib * 1024) {
      return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return undefined;
    message =
      code === "ERR_ENCODING_INVALID_ENCODED_DATA"
        ? "is not UTF-8; in Notepad choose Save As, and UTF-8 under Encoding"
        : `cannot be read (${code}); check that it is a file that this user may read`;
  }
  throw new ConfigError(file, [{ message }]);
}
