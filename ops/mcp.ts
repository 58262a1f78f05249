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
    const alert = {
      problem: `The MCP server ${name} cannot be reached, so its tools are not offered.`,
      fix: `Check mcp.${name}. It is tried again each minute.`,
    };
    const report = (isUp: boolean): void => void setAlert(`mcp:${name}`, isUp ? null : alert).catch(() => {});
    return new McpServer(name, options, systemClock, report);
  });
  for (const server of servers) void server.connect();
  return {
    tools: () => servers.flatMap(({ tools }) => tools),
    close: () => Promise.allSettled(servers.map((server) => server.close())).then(() => {}),
  };
}
