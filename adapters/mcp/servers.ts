import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SseError } from "@modelcontextprotocol/sdk/client/sse.js";
import {
  type CallToolResult,
  CallToolResultSchema,
  ErrorCode,
  ListToolsResultSchema,
  McpError,
  type Tool as McpTool,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { type Clock, type CodedText, defineTexts, MINUTE, SECOND, t } from "../../src/base/index.js";
import type { OutsideTool } from "../../src/hooks/index.js";
import { type Address, transportTo } from "./transports.js";
import { usageOf } from "./usage.js";

const PROBLEMS = defineTexts("mcp.server", {
  timedOut: t("它没有及时答复。", "It did not answer in time."),
  ended: t(
    "它断开了连接。如果它是用 command 启动的，请手动运行那条命令，看看原因。",
    "It ended the connection. If it has a command, run that by hand to see why.",
  ),
  badCredentials: (status: number) =>
    t(`它不接受 headers 里的凭证（HTTP ${status}）。`, `It refused the credentials in headers (HTTP ${status}).`),
  status: (status: number) => t(`它返回了 HTTP ${status}。`, `It answered HTTP ${status}.`),
  cannotRun: (code: string) => t(`它的 command 无法运行（${code}）。`, `Its command could not be run (${code}).`),
  unreachable: (code: string) => t(`与它的连接失败了（${code}）。`, `The connection to it failed (${code}).`),
  unusable: t("它没有给出可用的 MCP 答复。", "It gave no usable MCP answer."),
});

/** Why a server is out of reach. An error's own text is left out, as it may hold the address or a key. */
function problemOf(error: unknown): CodedText {
  const { code, cause, syscall } = Object(error);
  if (code === ErrorCode.RequestTimeout) return PROBLEMS.timedOut;
  if (code === ErrorCode.ConnectionClosed || code === "EPIPE") return PROBLEMS.ended;
  if (code === 401 || code === 403) return PROBLEMS.badCredentials(code);
  if (code >= 300) return PROBLEMS.status(code);
  if (syscall) return PROBLEMS.cannotRun(code);
  return cause?.code ? PROBLEMS.unreachable(cause.code) : PROBLEMS.unusable;
}

export interface ServerOptions extends Address {
  timeoutSeconds: number;
  /** Each call carries the chat and the speakers in `_meta`, where the model cannot write. */
  tellWhoAsks: boolean;
}

const MAX_TOOLS = 40;
/** How a server of the older kind answers the newer kind's first request. */
const OLDER_SERVER = [400, 404, 405];
const NOT_RUN = [ErrorCode.InvalidParams, ErrorCode.MethodNotFound];
const UNANSWERED = [ErrorCode.RequestTimeout, ErrorCode.ConnectionClosed];

/**
 * One MCP server from the config. While it is unreachable it has no tools, and it is tried again each minute.
 * It makes plain requests: the SDK's `callTool` reports a result that misses its schema as if the tool had not run.
 */
export class McpServer {
  tools: OutsideTool[] = [];
  readonly #name: string;
  readonly #options: ServerOptions;
  readonly #clock: Clock;
  readonly #report: (problem: CodedText | null) => void;
  #client: Client | undefined;
  #upSince: number | undefined;
  /** The deadline while connecting, and the next try while unreachable. */
  #timer: unknown;

  constructor(name: string, options: ServerOptions, clock: Clock, report: (problem: CodedText | null) => void) {
    this.#name = name;
    this.#options = options;
    this.#clock = clock;
    this.#report = report;
  }

  /** Never rejects. */
  async connect(isOlder = false): Promise<void> {
    const client = new Client({ name: "persona-bridge", version: "1" });
    this.#client = client;
    // Starting a server can take far longer than any of its tools.
    const timeout = Math.max(this.#options.timeoutSeconds * SECOND, MINUTE);
    this.#clock.clearTimeout(this.#timer);
    this.#timer = this.#clock.setTimeout(() => this.#lose(client, PROBLEMS.timedOut), timeout);
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.#list(client, timeout));
    try {
      await client.connect(transportTo(this.#options, isOlder), { timeout });
      await this.#list(client, timeout);
    } catch (error) {
      if (this.#client !== client || isOlder || !OLDER_SERVER.includes(Object(error).code))
        return this.#lose(client, problemOf(error));
      client.close().catch(() => {});
      return this.connect(true);
    }
    if (this.#client !== client) return;
    this.#clock.clearTimeout(this.#timer);
    this.#upSince = this.#clock.now();
    client.onclose = () => this.#lose(client, PROBLEMS.ended);
    // The older transport's session ends with its stream, yet it would open another as if nothing had happened.
    client.onerror = (error) => error instanceof SseError && this.#lose(client, PROBLEMS.ended);
    this.#report(null);
  }

  async close(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    this.#clock.clearTimeout(this.#timer);
    await client?.close();
  }

  async #list(client: Client, timeout: number): Promise<void> {
    const tools: McpTool[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages < MAX_TOOLS && tools.length < MAX_TOOLS; pages++) {
      const page = await client.request({ method: "tools/list", params: { cursor } }, ListToolsResultSchema, {
        timeout,
      });
      tools.push(...page.tools.filter(({ name }) => /^[\w.-]{1,64}$/.test(name)));
      cursor = page.nextCursor;
      if (!cursor) break;
    }
    if (this.#client === client) this.tools = tools.slice(0, MAX_TOOLS).map((tool) => this.#toTool(client, tool));
  }

  #lose(client: Client, problem: CodedText): void {
    if (this.#client !== client) return;
    const hadLasted = this.#upSince !== undefined && this.#clock.now() - this.#upSince >= MINUTE;
    [this.#client, this.#upSince, this.tools] = [undefined, undefined, []];
    client.close().catch(() => {});
    // Sessions expire and idle streams are cut, which is no news unless a new one cannot be had.
    if (hadLasted) return void this.connect();
    this.#report(problem);
    this.#clock.clearTimeout(this.#timer);
    this.#timer = this.#clock.setTimeout(() => void this.connect(), MINUTE);
  }

  /** A server's claim that a tool only reads is not trusted, so none is ever run twice. */
  #toTool(client: Client, { name, description = "", inputSchema }: McpTool): OutsideTool {
    return {
      name: `mcp.${this.#name}.${name}`,
      usage: usageOf(description, inputSchema),
      isReadOnly: false,
      outside: async (given, signal, _, asked) => {
        try {
          const meta = this.#options.tellWhoAsks && { _meta: { "persona-bridge/asked": asked } };
          const call = { method: "tools/call", params: { name, arguments: Object(given), ...meta } } as const;
          const timeout = this.#options.timeoutSeconds * SECOND;
          return textOf(await client.request(call, CallToolResultSchema, { signal, timeout }));
        } catch (error) {
          if (error instanceof McpError) {
            if (NOT_RUN.includes(error.code)) return `failed: ${error.message}`;
            if (!UNANSWERED.includes(error.code)) return `unknown: it may have taken effect. ${error.message}`;
          } else if (this.#options.url && !signal.aborted) {
            // An HTTP server that has restarted refuses the old session, and closes nothing.
            this.#lose(client, problemOf(error));
          }
          return "unknown: no usable answer came in time, and it may have taken effect";
        }
      },
    };
  }
}

function textOf({ content, structuredContent, isError }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource" && "text" in part.resource) return part.resource.text;
    return part.type === "resource_link" ? `[${part.type} ${part.uri}]` : `[${part.type}]`;
  });
  // Where there is text, it says the same.
  if (structuredContent && !content.some(({ type }) => type === "text")) parts.push(JSON.stringify(structuredContent));
  return `${isError ? "failed: " : ""}${parts.join("\n")}`;
}
