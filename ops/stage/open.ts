import type { Config } from "../../config/load.js";
import type { Connector } from "../../src/connector/port.js";
import type { Voices } from "../../src/speech/port.js";
import type { Context } from "../console/context.js";

/** Gives the stage the conversations that are answered there alone. */
export function withStage(connectors: Connector[], _config: Config): Connector[] {
  return connectors;
}

export async function openStage(
  _context: Pick<Context, "home" | "persona" | "clock" | "log">,
  _voices: Voices | undefined,
): Promise<{ close(): Promise<void> } | undefined> {
  return undefined;
}
