import { once } from "node:events";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { personaModelServer } from "../../../adapters/mcp/persona-model-server.js";
import { inHome } from "../../home/home.js";
import { stopRequested } from "../terminal/stopping.js";

/** Runs until the client closes its end. Standard output is the protocol's, so nothing else may print there. */
export function serveMcp(): Promise<void> {
  return inHome(async ({ store }) => {
    const server = personaModelServer(store);
    await server.connect(new StdioServerTransport());
    await Promise.race([once(process.stdin, "end"), stopRequested()]);
    await server.close();
  });
}
