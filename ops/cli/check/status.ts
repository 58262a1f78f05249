import type { Config } from "../../../config/schema.js";
import { both, COMMA, joined } from "../../../config/wording.js";
import { sentences, type Text, t, verbatim } from "../../../src/base/index.js";
import { conversationsWithPending, isAnyRunning } from "../../../src/chat/index.js";
import { FEATURES } from "../../../src/features/index.js";
import type { BubbleState } from "../../../src/ports/index.js";
import { connectorNamed, readStatus, type Status, summaryOf } from "../../../src/reports/index.js";
import type { WaitReason } from "../../../src/store/index.js";
import { lowDisk, markedFault } from "../../home/disk.js";
import { type Home, inHome, isRunning } from "../../home/home.js";
import { print, printJson } from "../../home/language.js";
import { storeFile } from "../../home/stores.js";
import { column } from "../terminal/columns.js";
import { stamp } from "../terminal/printing.js";
import { counted, wordFor } from "../terminal/words.js";

export interface BridgeStatus extends Status {
  running: boolean;
  /** Conversations with pending messages on a connector that the bridge does not run. */
  stranded: string[];
}

/** The store's status, with a line for each configured connector and no other. */
export async function bridgeStatus({ folder, config, settings, store }: Home): Promise<BridgeStatus> {
  const running = isRunning(folder) || (config.databaseUrl !== undefined && (await isAnyRunning(store, store.now())));
  const stored = await readStatus({ db: store.db, now: store.now(), settings, features: FEATURES });
  const ids =
    config.connectors.length > 0 || !running
      ? config.connectors
      : stored.connectors.filter(({ state }) => state !== "stopped");
  const connectors = ids.map(({ id }) => summaryOf(connectorNamed(id, stored.connectors), running));
  const isServed = (id: string): boolean => ids.some((each) => id.startsWith(`${each.id}:`));
  const stranded = (await conversationsWithPending(store)).filter((id) => !isServed(id));
  const fault = running ? markedFault(folder, config.databaseUrl ? "PostgreSQL" : storeFile(folder)) : null;
  const unstored = [fault, lowDisk(folder)].flatMap((alert) =>
    alert && !stored.alerts.some(({ cause }) => cause === alert.cause) ? alert : [],
  );
  return { running, ...stored, alerts: [...unstored, ...stored.alerts], connectors, stranded };
}

export function status({ json }: { json?: boolean }): Promise<void> {
  return inHome(
    async (home) => {
      const found = await bridgeStatus(home);
      if (json) printJson(found);
      else print(...describe(found, home));
    },
    { evenIfInvalid: true },
  );
}

const WAITING_FOR: Record<WaitReason, Text> = {
  offline: t("账号上线", "the account to come online"),
  silenced: t("禁言结束", "a mute to end"),
  model: t("可用的模型", "a model"),
  cap: t("限额恢复", "a cap to lift"),
  retry: t("繁忙的服务商", "a busy provider"),
  sleep: t("角色醒来", "the persona to wake"),
  attention: t("它留意到", "its attention"),
  quiet: t("获准主动发消息", "leave to write first"),
  plan: t("它自己定的时间", "the time that it chose"),
  crowd: t("账号发完排在前面的回复", "the account to send the replies ahead of them"),
  host: t("宿主程序的决定", "a host's decision"),
  error: t("出错后的重试，错误见日志", "another try after an error, which is in the log"),
};

function lifeOf({ sleep, muted, attention }: Status, config: Config): Text {
  const until = sleep.wakeAt === null ? sleep.wakeCondition : stamp(sleep.wakeAt, config);
  const narrowed =
    attention &&
    t(
      `${stamp(attention.until, config)} 之前只留意部分消息`,
      `heeding only some until ${stamp(attention.until, config)}`,
    );
  const state = sleep.asleep ? t(`在睡觉，直到 ${until}`, `asleep until ${until}`) : t("醒着", "awake");
  return joined([state, muted && t("已静音", "muted"), narrowed], COMMA);
}

function describe(status: BridgeStatus, { config, settings }: Home): Text[] {
  const { running, messages, outbox, turns, usage, waiting, connectors, alerts, gaps } = status;
  const { tokensPerDay, costPerDay } = config.budget;
  const of = (used: number, cap: number | null): Text =>
    cap === null ? both`${used}` : t(`${used} / ${cap}`, `${used} of ${cap}`);
  const cost =
    usage.today.cost > 0 || costPerDay !== null
      ? both`${t("，花费", ", costing")} ${of(usage.today.cost, costPerDay)}`
      : "";
  const rows: [Text, Text][] = [
    [t("桥接程序", "Bridge"), running ? t("运行中", "running") : wordFor("stopped")],
    ...connectors.map(({ id, state, account, problem, fix, badInputs }): [Text, Text] => {
      const details = [
        account && `(${account})`,
        problem && both`- ${problem}`,
        fix,
        badInputs > 0 && t(`[${badInputs} 个无效的数据帧]`, `[${badInputs} bad frames]`),
      ];
      return [verbatim(id), joined([wordFor(state), ...details], " ")];
    }),
    [t("角色", "Persona"), lifeOf(status, config)],
    [
      t("消息", "Messages"),
      t(
        `已接收 ${messages.accepted}，待处理 ${messages.pending}`,
        `${messages.accepted} accepted, ${messages.pending} pending`,
      ),
    ],
    [
      t("发件箱", "Outbox"),
      joined(
        Object.entries(outbox).map(([state, count]) => counted(count, state as BubbleState)),
        COMMA,
      ),
    ],
    [
      t("调用", "Calls"),
      t(
        `共 ${usage.calls} 次，${usage.unobserved} 次没有用量数据`,
        `${usage.calls} in all, ${usage.unobserved} without usage`,
      ),
    ],
    [t("今天", "Today"), both`${of(usage.today.tokens, tokensPerDay)} ${t("token", "tokens")}${cost}`],
    ...FEATURES.flatMap(({ describeStatus }) => describeStatus?.(status, settings) ?? []),
  ];
  for (const [reason, count] of Object.entries(waiting))
    rows.push([
      t("等待中", "Waiting"),
      t(
        `${count} 个对话，在等${WAITING_FOR[reason as WaitReason].zh}`,
        `${count} conversations, for ${WAITING_FOR[reason as WaitReason]}`,
      ),
    ]);
  for (const id of status.stranded)
    rows.push([
      t("等待中", "Waiting"),
      t(
        `${id}，在等${id.startsWith("terminal:") ? '下一次 "chat"' : "它的连接被重新设置"}`,
        `${id}, for ${id.startsWith("terminal:") ? 'the next "chat"' : "its connector to be set again"}`,
      ),
    ]);
  if (status.consolidation.paused > 0)
    rows.push([
      t("记忆", "Memory"),
      t(
        `${status.consolidation.paused} 次整理已暂停；运行 "consolidate" 可以继续`,
        `${status.consolidation.paused} runs are paused; "consolidate" goes on with them`,
      ),
    ]);
  const { droppedEntries } = status.consolidation;
  if (droppedEntries > 0)
    rows.push([
      t("记忆", "Memory"),
      t(
        `整理时丢弃过 ${droppedEntries} 条不合规则的条目`,
        `consolidation has dropped ${droppedEntries} entries that broke its rules`,
      ),
    ]);
  if (turns.failed > 0)
    rows.push([
      t("失败", "Failed"),
      t(`${turns.failed} 个回合；见 "turns list"`, `${turns.failed} turns; see "turns list"`),
    ]);
  if (outbox.unknown > 0)
    rows.push([
      t("不确定", "In doubt"),
      t(`${outbox.unknown} 条消息；见 "outbox list"`, `${outbox.unknown} bubbles; see "outbox list"`),
    ]);
  for (const { problem, fix } of alerts) rows.push([t("告警", "Alert"), sentences(problem, fix)]);
  for (const { conversation, from, to } of gaps)
    rows.push([
      t("漏收", "Gap"),
      t(
        `${conversation}，${stamp(from, config)} 到 ${stamp(to, config)}`,
        `${conversation}, ${stamp(from, config)} to ${stamp(to, config)}`,
      ),
    ]);
  for (const { conversation, messages: count, sentAt } of status.late)
    rows.push([
      t("太迟", "Too late"),
      t(
        `${conversation}，${count} 条消息收到时已太旧，没有回复；最后一条发于 ${stamp(sentAt, config)}`,
        `${conversation}, ${count} messages too old to answer, the last sent ${stamp(sentAt, config)}`,
      ),
    ]);
  return rows.map(([label, text]) => both`${column(label, 9)} ${text}`);
}
