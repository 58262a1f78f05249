import { pino } from "pino";
import type { Config } from "../../config/schema.js";
import { printable, printableJson } from "../../src/base/index.js";
import type { Log } from "../../src/ports/index.js";

/** The prettifier undoes JSON's escapes. */
function withPrintableValues(line: string): string {
  return `${JSON.stringify(JSON.parse(line), (_, value) => (typeof value === "string" ? printable(value) : value))}\n`;
}

/** Lines for people on a terminal, and JSON for anything else. */
export async function createLog(level: Config["logLevel"], isForPeople: boolean = process.stdout.isTTY): Promise<Log> {
  if (!isForPeople)
    return pino<never>({ level, base: { pid: process.pid }, hooks: { streamWrite: printableJson } }, process.stdout);
  const { default: pretty } = await import("pino-pretty");
  // Through process.stdout, which alone writes Chinese correctly on a Windows console.
  const options = {
    destination: process.stdout,
    singleLine: true,
    translateTime: "SYS:HH:MM:ss",
    colorize: process.stdout.isTTY === true,
  };
  return pino<never>({ level, base: null, hooks: { streamWrite: withPrintableValues } }, pretty(options));
}
