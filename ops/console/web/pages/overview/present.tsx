import type { JSX } from "preact";
import { act, type Result } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton } from "../../parts/acting.js";
import { Badge, Card, Empty, type Tone } from "../../parts/layout.js";
import { REMEDY, Remedies } from "../../parts/remedies.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../place.js";
import { Fault } from "../setup/link.js";
import { exact } from "./numbers.js";

export type Now = Result<"overview/now">;

function Until({ wakeAt, wakeCondition }: Now["sleep"]): JSX.Element | string {
  if (wakeAt !== null)
    return (
      <>
        {t("睡到 ", "Until ")}
        <Time at={wakeAt} /> · <Time at={wakeAt} isRelative />
      </>
    );
  return wakeCondition === "consolidation_complete"
    ? t("记忆整理完就醒", "Until its memory is consolidated")
    : t("直到你叫醒它", "Until you wake it");
}

export function Life({ sleep, muted, attention, consolidation }: Now): JSX.Element {
  const { running, paused } = consolidation;
  return (
    <Card>
      <div class="row between overview-life">
        <div>
          <div class="row">
            <span class={`overview-dot ${sleep.asleep ? "plain" : "good"}`} />
            <h2>{sleep.asleep ? t("睡着了", "Asleep") : t("醒着", "Awake")}</h2>
            {muted && <Badge tone="warn">{t("已静音：只回复，不主动发言", "Muted: it only replies")}</Badge>}
            {attention && (
              <Badge tone="warn">
                {t("只留意部分对话，到 ", "Heeds only some until ")}
                <Time at={attention.until} />
              </Badge>
            )}
            {running > 0 && <Badge tone="good">{t(`正在整理 ${running} 个对话`, `Consolidating: ${running}`)}</Badge>}
            {paused > 0 && <Badge tone="warn">{t(`${paused} 项整理已暂停`, `Runs paused: ${paused}`)}</Badge>}
          </div>
          <p class="muted">
            {sleep.asleep ? (
              <Until {...sleep} />
            ) : (
              t("何时回复、何时睡觉由它自己决定", "It chooses when to answer and when to sleep")
            )}
          </p>
        </div>
        <div class="row">
          {sleep.asleep && <REMEDY.wake />}
          <ActionButton run={() => act(muted ? "overview/unmute" : "overview/mute", {})}>
            {muted ? t("取消静音", "Unmute") : t("静音", "Mute")}
          </ActionButton>
          <REMEDY.consolidate />
        </div>
      </div>
    </Card>
  );
}

export function Tiles({ pending, failedTurns, outbox }: Now): JSX.Element {
  const tiles: [string, number, Tone, string][] = [
    [t("待处理的消息", "Pending messages"), pending, "plain", linkTo("queues", { state: "waiting" })],
    [t("待发的消息", "Bubbles to send"), outbox.pending, "plain", linkTo("outbox", { state: "pending" })],
    [t("失败的回合", "Failed turns"), failedTurns, "bad", linkTo("queues", { state: "failed" })],
    [t("不确定的发送", "Unknown sends"), outbox.unknown, "warn", linkTo("outbox", { state: "unknown" })],
  ];
  return (
    <div class="overview-tiles">
      {tiles.map(([label, count, tone, href]) => (
        <a key={label} class="card" href={href}>
          <small>{label}</small>
          <strong class={count > 0 && tone !== "plain" ? `outcome ${tone}` : undefined}>{exact(count)}</strong>
        </a>
      ))}
    </div>
  );
}

const HEALTH: Record<Now["connectors"][number]["state"], [string, Tone]> = {
  online: [t("在线", "online"), "good"],
  connecting: [t("连接中", "connecting"), "warn"],
  offline: [t("离线", "offline"), "bad"],
  stopped: [t("未运行", "not running"), "bad"],
};

export function Connectors({ connectors }: Now): JSX.Element {
  const setUp = <a href={linkTo("setup")}>{t("设置", "Set-up")}</a>;
  return (
    <Card title={t("连接", "Connectors")} aside={setUp}>
      {connectors.length === 0 && (
        <Empty>
          {t("还没有连接账号。到“设置”里连上 QQ 或 B 站。", "No account yet. Connect QQ or Bilibili in Set-up.")}
        </Empty>
      )}
      <ul class="list">
        {connectors.map(({ id, state, account, problem, fix, badInputs, ...fault }) => (
          <li key={id}>
            <div class="row">
              <strong>{id}</strong>
              <small class="grow">{account}</small>
              <Badge tone={HEALTH[state][1]}>{HEALTH[state][0]}</Badge>
            </div>
            {problem && <Fault {...fault} problem={problem} fix={fix ?? ""} tone="plain" />}
            {state !== "online" && <Remedies of={[REMEDY.account]} />}
            {state === "stopped" && (
              <small>
                {t("新加的连接要重启桥接程序后才会运行。", "A new connector runs once the bridge is restarted.")}
              </small>
            )}
            {badInputs > 0 && <small>{t(`有 ${badInputs} 条输入无法解析`, `Unreadable frames: ${badInputs}`)}</small>}
          </li>
        ))}
      </ul>
    </Card>
  );
}
