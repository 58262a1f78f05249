import { createRequire } from "node:module";
import { join } from "node:path";

/** A path under `dist/`, the same from the source, the compiled modules and the bundled command. */
export function built(...path: string[]): string {
  return join(createRequire(import.meta.url).resolve("persona-bridge/package.json"), "../dist", ...path);
}
