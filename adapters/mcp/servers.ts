import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ErrorCode, type Tool as McpTool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { type Clock, MINUTE, SECOND } from "../../src/clock.js";
import type { OutsideTool } from "../../src/tools/tool.js";
import { quoteShort } from "../../src/turn/quoting.js";

export interface ServerOptions {
  command?: string;
  args: string[];
  env: Record<string, string>;
  url?: string;
  headers: Record<string, string>;
  timeoutSeconds: number;
}

const MAX_TOOLS = 40;
const MAX_RESPONSE_BYTES = 4 * 1024 * 1024;
const resultSchema = z.object({
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })).default([]),
  isError: z.boolean().optional(),
});

/** Never follows a redirect, which would carry the headers elsewhere, and reads only so much. */
async function cappedFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, redirect: "error" });
  let bytes = 0;
  const cap = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      bytes += chunk.length;
      if (bytes > MAX_RESPONSE_BYTES) stream.error(new Error("too large"));
      else stream.enqueue(chunk);
    },
  });
  return response.body ? new Response(response.body.pipeThrough(cap), response) : response;
}

/** One MCP server from the config. While it is unreachable it has no tools, and it is tried again each minute. */
export class McpServer {
  tools: OutsideTool[] = [];
  readonly #name: string;
  readonly #options: ServerOptions;
  readonly #clock: Clock;
  readonly #report: (isUp: boolean) => void;
  #client: Client | undefined;
  #timer: unknown;
  #isClosed = false;

  constructor(name: string, options: ServerOptions, clock: Clock, report: (isUp: boolean) => void) {
    this.#name = name;
    this.#options = options;
    this.#clock = clock;
    this.#report = report;
  }

  /** Never rejects. */
  async connect(): Promise<void> {
    const { command = "", args, env, url, headers, timeoutSeconds } = this.#options;
    const client = new Client({ name: "persona-bridge", version: "1" });
    this.#client = client;
    client.onclose = () => this.#lose(client);
    try {
      // Its stderr is dropped, as it may print secrets. It inherits only a few harmless variables.
      const transport = url
        ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers }, fetch: cappedFetch })
        : new StdioClientTransport({ command, args, env, stderr: "ignore", maxBufferSize: MAX_RESPONSE_BYTES });
      // Starting a server can take far longer than any of its tools.
      const limit = { timeout: Math.max(timeoutSeconds * SECOND, MINUTE) };
      await client.connect(transport, limit);
      const { tools } = await client.listTools(undefined, limit);
      this.tools = tools
        .filter(({ name }) => /^[\w.-]{1,64}$/.test(name))
        .slice(0, MAX_TOOLS)
        .map((tool) => this.#toTool(client, tool));
      this.#report(true);
    } catch {
      this.#lose(client);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#clock.clearTimeout(this.#timer);
    await this.#client?.close();
  }

  #lose(client: Client): void {
    if (this.#isClosed || this.#client !== client) return;
    [this.#client, this.tools] = [undefined, []];
    client.close().catch(() => {});
    this.#report(false);
    this.#timer = this.#clock.setTimeout(() => void this.connect(), MINUTE);
  }

  /** A server's claim that a tool only reads is not trusted, so none is ever run twice. */
  #toTool(client: Client, { name, description = "", inputSchema }: McpTool): OutsideTool {
    const types = Object.entries(inputSchema.properties ?? {}).map(
      ([key, it]) => `${key}${inputSchema.required?.includes(key) ? "" : "?"}:${Object(it).type ?? "any"}`,
    );
    return {
      name: `mcp.${this.#name}.${name}`,
      usage: quoteShort(`{${types.join(", ")}}: ${description}`, 300),
      isReadOnly: false,
      outside: async (given, signal) => {
        try {
          const answer = await client.callTool({ name, arguments: Object(given) }, undefined, {
            signal,
            timeout: this.#options.timeoutSeconds * SECOND,
          });
          const { content, isError } = resultSchema.parse(answer);
          return `${isError ? "failed: " : ""}${content.map(({ type, text }) => text ?? `[${type}]`).join("\n")}`;
        } catch (error) {
          // An HTTP server that has restarted refuses the old session, and closes nothing.
          if (this.#options.url && !signal.aborted && Object(error).code !== ErrorCode.RequestTimeout)
            this.#lose(client);
          return "unknown: no usable answer came in time, and it may have taken effect";
        }
      },
    };
  }
}
