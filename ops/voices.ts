import type { Config } from "../config/load.js";
import type { Voices } from "../src/speech/port.js";
import type { ConnectorPorts } from "./connectors.js";

export async function openVoices(
  _config: Config,
  _ports: ConnectorPorts,
): Promise<(Voices & { close(): Promise<void> }) | undefined> {
  return undefined;
}
