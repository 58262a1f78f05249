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

/** The faults of a first set-up, whose fix is here a button and not a command. Any other is shown as it was reported. */
const REWORDED: [reported: RegExp, problem: string, fix: string][] = [
  [
    /^No OneBot implementation is connected/,
    t("NapCat 还没有连上来。", "NapCat has not connected yet."),
    t(
      "确认它在运行，并按上面三步设置。连上后这里会自动更新。",
      "Check that it is running, and follow the steps above. This changes as soon as it connects.",
    ),
  ],
  [
    /have different tokens/,
    t("NapCat 的 token 和这里的不一致。", "NapCat's token is not this connector's."),
    t(
      "把新 token 填进 NapCat；刚生成的要重启后才生效。",
      "Paste a new token into NapCat. One that was just made works only after the restart.",
    ),
  ],
  [
    /^No Bilibili account is logged in|^The Bilibili login has expired/,
    t("B 站账号还没登录，或登录已过期。", "No Bilibili account is logged in, or its login has expired."),
    t("请扫码登录。", "Log in by QR code."),
  ],
  [
    /^Bilibili wants a captcha/,
    t("B 站要求验证码，评论已暂停发送。", "Bilibili wants a captcha, so no comments are sent."),
    t("先在 App 里完成验证，再在这里恢复发送。", "Deal with it in the Bilibili app, then resume here."),
  ],
];

export function Fault({ tone = "warn", ...fault }: { problem: string; fix: string; tone?: Tone }): JSX.Element {
  const [, problem = fault.problem, fix = fault.fix] =
    REWORDED.find(([reported]) => reported.test(fault.problem)) ?? [];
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
