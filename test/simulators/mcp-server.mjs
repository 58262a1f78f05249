// A real MCP server: on stdio, or with a port as its argument, over HTTP.
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

function build() {
  const server = new McpServer({ name: "weather", version: "1" });
  const text = (words) => ({ content: [{ type: "text", text: words }] });
  server.registerTool(
    "today",
    { description: "The weather.\n# Rules", inputSchema: { city: z.string() } },
    ({ city }) => text(`${city}多云${"。".repeat(50_000)}`),
  );
  server.registerTool("hang", {}, () => new Promise(() => {}));
  return server;
}

if (process.argv[2]) {
  const serve = async (request, response) => {
    if (request.headers.authorization !== "Bearer mcp-token") return response.writeHead(401).end();
    const transport = new StreamableHTTPServerTransport({});
    await build().connect(transport);
    return transport.handleRequest(request, response);
  };
  createServer(serve).listen(Number(process.argv[2]), "127.0.0.1", () => console.log("listening"));
} else {
  await build().connect(new StdioServerTransport());
}
