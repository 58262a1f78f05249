import type { ConnectorPorts } from "../../adapters/connector-kit.js";
import type { Config } from "../../config/schema.js";
import { type Clock, defineTexts, systemClock, type Text, t } from "../../src/base/index.js";
import type { Tool } from "../../src/hooks/index.js";
import type { Alert, Senses, Voices, Web } from "../../src/ports/index.js";
import { built } from "../home/built.js";

/** Undefined, with nothing loaded, unless the config has a `senses` section. */
export async function openSenses(
  { senses, persona }: Config,
  { clock }: ConnectorPorts,
): Promise<(Senses & { close(): Promise<void> }) | undefined> {
  if (!senses) return undefined;
  const { createDownloader } = await import("../../adapters/senses/download.js");
  const { createTranscription, createVision } = await import("../../adapters/senses/interpreters.js");
  const downloader = createDownloader(senses, clock);
  const vision = senses.vision && createVision(senses.vision, persona.language, clock);
  const transcription = senses.transcription && createTranscription(senses.transcription, clock);
  return {
    download: downloader.download,
    vision,
    transcription,
    close: () => Promise.all([downloader, vision, transcription].map((it) => it?.close())).then(() => {}),
  };
}

/** It holds nothing open, so it is made afresh from the config as it stands. Its code is loaded at the first use. */
export function webOf({ web }: Pick<Config, "web">, clock: Clock): Web {
  const { search: service, allowHosts, perDay, perChatPerDay } = web;
  const read: Web["read"] = async (url, signal) => {
    const { readPage } = await import("../../adapters/web/pages.js");
    return readPage({ allowHosts, program: built("adapters/web/child.js") }, url, clock, signal);
  };
  const search: Web["search"] =
    service &&
    (async (query, signal) => (await import("../../adapters/web/search.js")).search(service, query, clock, signal));
  return { read: web.read ? read : undefined, search, perDay, perChatPerDay };
}

/** Starts any managed engine, without waiting for it. Speech's code is loaded only if it is configured. */
export async function openVoices(
  { speech }: Config,
  ports: ConnectorPorts,
): Promise<(Voices & { close(): Promise<void> }) | undefined> {
  return speech && (await import("../../adapters/voice/voices.js")).createVoices(speech, ports);
}

const TEXTS = defineTexts("toolbox", {
  unreached: (name: string, why: Text) =>
    t(
      `连不上 MCP 服务器 ${name}，它的工具暂时不可用。${why.zh}`,
      `The MCP server ${name} cannot be reached, so its tools are not offered. ${why}`,
    ),
  check: (name: string) =>
    t(`请检查 mcp.${name}。每分钟会重试一次。`, `Check mcp.${name}. It is tried again each minute.`),
});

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
  const { McpServer } = await import("../../adapters/mcp/servers.js");
  const servers = Object.entries(mcp).map(([name, options]) => {
    const report = (why: Text | null): Promise<void> =>
      setAlert(`mcp:${name}`, why && { problem: TEXTS.unreached(name, why), fix: TEXTS.check(name) });
    return new McpServer(name, options, systemClock, (why) => void report(why).catch(() => {}));
  });
  for (const server of servers) void server.connect();
  return {
    tools: () => servers.flatMap(({ tools }) => tools),
    close: () => Promise.allSettled(servers.map((server) => server.close())).then(() => {}),
  };
}
