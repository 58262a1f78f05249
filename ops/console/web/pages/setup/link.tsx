import type { JSX } from "preact";
import { act, type Result } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton } from "../../parts/acting.js";
import { Badge, Notice, type Tone } from "../../parts/layout.js";

export type Link = Result<"setup/connectors">["connectors"][number];

export interface LinksProps {
  links: Link[];
}

const STATES: Record<Link["state"], [Tone, string]> = {
  online: ["good", t("已连接", "Connected")],
  connecting: ["warn", t("等待连接", "Waiting to connect")],
  offline: ["bad", t("离线", "Offline")],
  stopped: ["plain", t("重启后启用", "Starts after a restart")],
};

export function Fault({ problem, fix, tone = "warn" }: { problem: string; fix: string; tone?: Tone }): JSX.Element {
  return (
    <Notice tone={tone}>
      <p>{problem}</p>
      <small>{fix}</small>
    </Notice>
  );
}

/** A connector's state, and the fix for each of its faults. */
export function Health({ link: { id, state, account, fault, alerts } }: { link: Link }): JSX.Element {
  const [tone, label] = STATES[state];
  const warning = t(
    "将从 config.yaml 删除这个连接和它的全部设置，重启后断开。聊天记录和记忆会保留。",
    "This deletes the connector and all its settings from config.yaml, and a restart disconnects it. Chats and memories stay.",
  );
  return (
    <>
      <div class="row">
        <Badge tone={tone}>{label}</Badge>
        <span class="grow">
          <bdi>{account?.name}</bdi> <small>{account?.id ?? id}</small>
        </span>
        <ActionButton kind="danger" warning={warning} run={() => act("setup/remove-connector", { id })}>
          {t("移除", "Remove")}
        </ActionButton>
      </div>
      {fault && <Fault {...fault} tone={state === "offline" ? "bad" : "plain"} />}
      {alerts.map((alert) => (
        <Fault key={alert.problem} {...alert} />
      ))}
    </>
  );
}
