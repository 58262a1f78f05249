import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";

export interface Address {
  command?: string;
  args: string[];
  env: Record<string, string>;
  url?: string;
  headers: Record<string, string>;
}

const MAX_RESPONSE_BYTES = 4 * 1024 * 1024;
const END_OF_EVENT = /\n\r?\n/;

/** `isOlder` asks for the SSE transport, which many hosted servers still speak. */
export function transportTo({ command = "", args, env, url, headers }: Address, isOlder: boolean): Transport {
  // Its stderr is dropped, as it may print secrets. It inherits only a few harmless variables.
  if (!url)
    return new StdioClientTransport({ command, args, env, stderr: "ignore", maxBufferSize: MAX_RESPONSE_BYTES });
  const Http = isOlder ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Http(new URL(url), { requestInit: { headers }, fetch: cappedFetch });
}

/** Reads only so much. Redirects are left to the SDK, which follows none that would carry the headers elsewhere. */
async function cappedFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, redirect: "manual" });
  // A GET's stream lasts as long as the connection, so there the cap is for each event.
  const isLasting = init?.method !== "POST" && response.headers.get("content-type")?.startsWith("text/event-stream");
  let bytes = 0;
  const cap = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      bytes += chunk.length;
      if (bytes > MAX_RESPONSE_BYTES) return stream.error(new Error("too large"));
      if (isLasting && END_OF_EVENT.test(Buffer.from(chunk).toString("latin1"))) bytes = 0;
      stream.enqueue(chunk);
    },
  });
  return response.body ? new Response(response.body.pipeThrough(cap), response) : response;
}
