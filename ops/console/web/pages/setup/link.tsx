import type { JSX } from "preact";
import { EXPIRED, NOT_LOGGED_IN, PAUSED } from "../../../../../adapters/bilibili/problems.js";
import { nobodyConnected, WRONG_TOKEN } from "../../../../../adapters/onebot/problems.js";
import type { Fault as Known } from "../../../../../src/base/index.js";
import { act, type Result } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton } from "../../parts/acting.js";
import { Advice } from "../../parts/advice.js";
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
const REWORDED: [reported: Known[], problem: string, fix: string][] = [
  [
    [nobodyConnected("")],
    t("NapCat 还没有连上来。", "NapCat has not connected yet."),
    t(
      "确认它在运行，并按上面三步设置。连上后这里会自动更新。",
      "Check that it is running, and follow the steps above. This changes as soon as it connects.",
    ),
  ],
  [
    [WRONG_TOKEN],
    t("NapCat 的 token 和这里的不一致。", "NapCat's token is not this connector's."),
    t(
      "把新 token 填进 NapCat；刚生成的要重启后才生效。",
      "Paste a new token into NapCat. One that was just made works only after the restart.",
    ),
  ],
  [
    [NOT_LOGGED_IN, EXPIRED],
    t("B 站账号还没登录，或登录已过期。", "No Bilibili account is logged in, or its login has expired."),
    t("请扫码登录。", "Log in by QR code."),
  ],
  [
    [PAUSED.captcha],
    t("B 站要求验证码，评论已暂停发送。", "Bilibili wants a captcha, so no comments are sent."),
    t("先在 App 里完成验证，再在这里恢复发送。", "Deal with it in the Bilibili app, then resume here."),
  ],
];

type Reported = NonNullable<Link["fault"]>;

export function isAnyOf(known: Known[], { problemCode }: Reported): boolean {
  return known.some(({ problem }) => problem.code === problemCode);
}

export function Fault({ tone = "warn", ...fault }: Reported & { tone?: Tone }): JSX.Element {
  const [, problem = fault.problem, fix = fault.fix] = REWORDED.find(([reported]) => isAnyOf(reported, fault)) ?? [];
  return (
    <Notice tone={tone}>
      <p>
        <Advice text={problem} />
      </p>
      <small>
        <Advice text={fix} />
      </small>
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
