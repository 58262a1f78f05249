import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";

export const TIMED_OUT = "It did not answer in time.";
export const ENDED = "It ended the connection. If it has a command, run that by hand to see why.";

/** Why a server is out of reach. An error's own text is left out, as it may hold the address or a key. */
export function problemOf(error: unknown): string {
  const { code, cause, syscall } = Object(error);
  if (code === ErrorCode.RequestTimeout) return TIMED_OUT;
  if (code === ErrorCode.ConnectionClosed || code === "EPIPE") return ENDED;
  if (code === 401 || code === 403) return `It refused the credentials in headers (HTTP ${code}).`;
  if (code >= 300) return `It answered HTTP ${code}.`;
  if (syscall) return `Its command could not be run (${code}).`;
  return cause?.code ? `The connection to it failed (${cause.code}).` : "It gave no usable MCP answer.";
}
