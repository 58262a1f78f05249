import { once } from "node:events";
import { createServer } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

/**
 * An MCP server as Python's are: it answers at `/mcp/` and redirects `/mcp` there, speaks the older transport at `/sse`,
 * lists one tool a page, and reports what a tool throws as a JSON-RPC error.
 */
export class RemoteMcp {
  headers = { authorization: "Bearer mcp-token" };
  /** Each as it is listed, with the `run` that answers a call. */
  tools = [];
  redirectsTo = "/mcp/";
  origin = "";
  requests = 0;
  #older: { server: Server; transport: SSEServerTransport } | undefined;
  #http = createServer((request, response) => this.#serve(request, response));

  async listen() {
    await once(this.#http.listen(0, "127.0.0.1"), "listening");
    this.origin = `http://127.0.0.1:${Object(this.#http.address()).port}`;
    return this;
  }

  dropConnections() {
    this.#http.closeAllConnections();
  }

  close() {
    this.#http.close();
    this.dropConnections();
  }

  announceTools() {
    return this.#older.server.sendToolListChanged();
  }

  async #serve(request, response) {
    this.requests++;
    const { pathname } = new URL(request.url, this.origin);
    if (request.headers.authorization !== this.headers.authorization) return response.writeHead(401).end("SECRET");
    if (pathname === "/mcp") return response.writeHead(307, { location: this.redirectsTo }).end();
    if (pathname === "/silent") {
      if (request.method !== "GET") return response.writeHead(405).end();
      return response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    }
    if (pathname === "/messages") return this.#older.transport.handlePostMessage(request, response);
    if (pathname === "/sse") {
      if (request.method !== "GET") return response.writeHead(405).end();
      this.#older = { server: this.#build(), transport: new SSEServerTransport("/messages", response) };
      return this.#older.server.connect(this.#older.transport);
    }
    if (pathname !== "/mcp/") return response.writeHead(404).end();
    const transport = new StreamableHTTPServerTransport({});
    await this.#build().connect(transport);
    return transport.handleRequest(request, response);
  }

  #build() {
    const server = new Server({ name: "remote", version: "1" }, { capabilities: { tools: { listChanged: true } } });
    server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
      const at = Number(params?.cursor ?? 0);
      const tools = this.tools
        .slice(at, at + 1)
        .map(({ run, ...tool }) => ({ inputSchema: { type: "object" }, ...tool }));
      return { tools, nextCursor: at + 1 < this.tools.length ? `${at + 1}` : undefined };
    });
    server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
      this.tools.find(({ name }) => name === params.name).run(params.arguments, params._meta),
    );
    return server;
  }
}
