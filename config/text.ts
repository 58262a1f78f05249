import { readFileSync, statSync } from "node:fs";
import { t } from "../src/base/index.js";
import { ConfigError } from "./problem.js";

export const MAX_FILE_KIB = 256;

/** Undefined if there is no such file. */
export function readText(file: string, maxKib = MAX_FILE_KIB): string | undefined {
  let message = t(
    `超过了 ${maxKib} KiB，请确认没有放错文件，并把它缩短`,
    `is over ${maxKib} KiB; check that it is the right file, and shorten it`,
  );
  try {
    if (statSync(file).size <= maxKib * 1024) {
      return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return undefined;
    message =
      code === "ERR_ENCODING_INVALID_ENCODED_DATA"
        ? t(
            "不是 UTF-8 编码，请在记事本里选“另存为”，编码选 UTF-8",
            "is not UTF-8; in Notepad choose Save As, and UTF-8 under Encoding",
          )
        : t(
            `无法读取（${code}），请确认它是文件，且当前用户有权读取`,
            `cannot be read (${code}); check that it is a file that this user may read`,
          );
  }
  throw new ConfigError(file, [{ message }]);
}
