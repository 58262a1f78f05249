import { once } from "node:events";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { portraitServer } from "../../adapters/mcp/portrait-server.js";
import { inHome } from "../home.js";
import { stopRequested } from "./stopping.js";

/** Runs until the client closes its end. Standard output is the protocol's, so nothing else may print there. */
export function serveMcp(): Promise<void> {
  return inHome(async ({ store }) => {
    const server = portraitServer(store);
    await server.connect(new StdioServerTransport());
    await Promise.race([once(process.stdin, "end"), stopRequested()]);
    await server.close();
  });
}
