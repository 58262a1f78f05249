import { createInterface } from "node:readline/promises";
import type { Text } from "../../../src/base/index.js";
import { local } from "../../home/language.js";

/** No, unless someone at a terminal says yes. */
export async function confirm(question: Text): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`${local(question)} [y/N] `).catch(() => "");
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
