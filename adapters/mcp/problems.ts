import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { type CodedText, defineTexts, t } from "../../src/base/index.js";

export const PROBLEMS = defineTexts("mcp.server", {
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
export function problemOf(error: unknown): CodedText {
  const { code, cause, syscall } = Object(error);
  if (code === ErrorCode.RequestTimeout) return PROBLEMS.timedOut;
  if (code === ErrorCode.ConnectionClosed || code === "EPIPE") return PROBLEMS.ended;
  if (code === 401 || code === 403) return PROBLEMS.badCredentials(code);
  if (code >= 300) return PROBLEMS.status(code);
  if (syscall) return PROBLEMS.cannotRun(code);
  return cause?.code ? PROBLEMS.unreachable(cause.code) : PROBLEMS.unusable;
}
