import type { Config } from "../config/load.js";
import type { Senses } from "../src/senses/port.js";
import type { ConnectorPorts } from "./connectors.js";

export async function openSenses(
  _config: Config,
  _ports: ConnectorPorts,
): Promise<(Senses & { close(): Promise<void> }) | undefined> {
  return undefined;
}
