import { readPassages } from "./formats.js";
import { Unreadable } from "./limits.js";
import type { Answer, Request } from "./reader.js";

// The process that `DocumentReader` starts.

async function answer({ format, bytes }: Request): Promise<Answer> {
  try {
    return { passages: await readPassages(format, bytes) };
  } catch (error) {
    return { reason: error instanceof Unreadable ? error.reason : "damaged", detail: (error as Error).message };
  }
}

process.on("message", async (request: Request) => process.send?.(await answer(request)));
process.on("disconnect", () => process.exit());
