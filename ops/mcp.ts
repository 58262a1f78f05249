import type { Config } from "../config/load.js";
import type { Alert } from "../src/alerts/alert.js";
import { systemClock } from "../src/clock.js";
import type { Tool } from "../src/tools/tool.js";

export interface Toolbox {
  tools(): Tool[];
  close(): Promise<void>;
}

/** Connects to the config's MCP servers in the background. The SDK is loaded only if there are any. */
export async function openToolbox(
  { mcp }: Config,
  setAlert: (cause: string, alert: Omit<Alert, "cause"> | null) => Promise<void>,
): Promise<Toolbox> {
  if (Object.keys(mcp).length === 0) return { tools: () => [], close: async () => {} };
  const { McpServer } = await import("../adapters/mcp/servers.js");
  const servers = Object.entries(mcp).map(([name, options]) => {
    let told: string | null | undefined;
    async function report(why: string | null): Promise<void> {
      // A standing alert keeps its words, which may be about a mistake that has since been mended.
      if (why !== told) await setAlert(`mcp:${name}`, null);
      told = why;
      if (!why) return;
      await setAlert(`mcp:${name}`, {
        problem: `The MCP server ${name} cannot be reached, so its tools are not offered. ${why}`,
        fix: `Check mcp.${name}. It is tried again each minute.`,
      });
    }
    return new McpServer(name, options, systemClock, (why) => void report(why).catch(() => {}));
  });
  for (const server of servers) void server.connect();
  return {
    tools: () => servers.flatMap(({ tools }) => tools),
    close: () => Promise.allSettled(servers.map((server) => server.close())).then(() => {}),
  };
}
