import type { ConnectorPorts } from "../../adapters/connector-kit.js";
import { createOneBotConnectors } from "../../adapters/onebot/connector.js";
import type { ConnectorConfig, ConnectorOf } from "../../config/connectors.js";
import { t, UserError } from "../../src/base/index.js";
import { hears } from "../../src/chat/index.js";
import type { Chat, Connector, Settings } from "../../src/ports/index.js";

export type LoginStep = { kind: "code"; url: string; drawing: string } | { kind: "scanned" };

interface Bilibili {
  createConnector(options: ConnectorOf<"bilibili">, ports: ConnectorPorts): Connector;
  login(
    options: ConnectorOf<"bilibili">,
    ports: ConnectorPorts,
    show: (step: LoginStep) => void,
    signal?: AbortSignal,
  ): Promise<{ uid: string; name: string }>;
  resume(options: ConnectorOf<"bilibili">, ports: ConnectorPorts): Promise<void>;
}

/** The project still builds and runs with that folder deleted. */
export function loadBilibili(): Promise<Bilibili> {
  // biome-ignore lint/suspicious/noTsIgnore: it is an error only where the folder is gone
  // @ts-ignore
  return import("../../adapters/bilibili/connector.js").catch((error) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new UserError(
      t(
        "这份程序不含 B 站连接。请把它从 config.yaml 的 connectors 里删掉。",
        "This copy has no Bilibili connector. Take it out of connectors in config.yaml.",
      ),
    );
  });
}

/** A platform's code is loaded only if it is configured. */
export async function createConnectors(
  configs: readonly ConnectorConfig[],
  ports: ConnectorPorts,
  settings: () => Settings,
): Promise<Connector[]> {
  const links = configs
    .filter((each) => each.type === "onebot")
    .map((each) => ({
      ...each,
      hears: (chat: Chat) => hears(settings(), each.id, chat),
      sees: () => settings().senses?.sees ?? false,
    }));
  const connectors = createOneBotConnectors(links, ports);
  for (const each of configs) {
    if (each.type === "bilibili") connectors.push((await loadBilibili()).createConnector(each, ports));
    if (each.type === "qq-official")
      connectors.push((await import("../../adapters/qq-official/connector.js")).createConnector(each, ports));
  }
  return connectors;
}
