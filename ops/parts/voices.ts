import type { Config } from "../../config/load.js";
import type { Voices } from "../../src/ports/index.js";
import type { ConnectorPorts } from "./connectors.js";

/** Starts any managed engine, without waiting for it. Speech's code is loaded only if it is configured. */
export async function openVoices(
  { speech }: Config,
  ports: ConnectorPorts,
): Promise<(Voices & { close(): Promise<void> }) | undefined> {
  return speech && (await import("../../adapters/voice/voices.js")).createVoices(speech, ports);
}
