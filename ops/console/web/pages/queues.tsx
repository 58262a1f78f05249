import "./queues/queues.css";
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Trigger } from "../../../../src/chat/index.js";
import type { WorkState } from "../../../../src/reports/index.js";
import type { WaitReason, WorkKind } from "../../../../src/store/index.js";
import { type Result, useRead } from "../api.js";
import { t } from "../language.js";
import { Card, Loaded, Notice, Tabs } from "../parts/layout.js";
import { ConversationLink } from "../parts/names.js";
import { Paged, type RowOf } from "../parts/paged.js";
import { REMEDY, Remedies } from "../parts/remedies.js";
import { Frame, Time } from "../parts/time.js";
import { Why } from "../parts/whys.js";
import { linkTo, type Place } from "../place.js";
import { FailedTurns } from "./overview/owed.js";
import { WAITING_FOR } from "./queues/words.js";

const KINDS: Record<WorkKind | "announce", string> = {
  decide: t("决策", "Decide"),
  remind: t("提醒", "Reminders"),
  consolidate: t("整理记忆", "Consolidate"),
  outbox: t("发送", "Send"),
  alert: t("告警", "Alert"),
  drafts: t("通知主人有草稿", "Tell owners of drafts"),
  announce: t("通知宿主", "Tell the host"),
  erase: t("遗忘", "Forget"),
  index: t("建索引", "Index"),
  embed: t("计算向量", "Embed"),
  crowd: t("放行排队的对话", "Letting in those in line"),
  passages: t("文档的向量", "Documents' embeddings"),
  chores: t("日常维护", "Maintenance"),
  account: t("账号操作", "Account action"),
  digest: t("日报", "Daily digest"),
  phase: t("来访与任务", "Visits and tasks"),
  plugin: t("运行插件", "Run a plugin"),
  proof: t("查证发送", "Check a send"),
  members: t("查群成员", "Look members up"),
  sense: t("看图听语音", "See and hear"),
  day: t("安排一天", "Plan the day"),
  build: t("构建人格模型", "Build the persona model"),
  buildSchedule: t("定时构建人格模型", "Schedule the persona model"),
};

/** Each state's name, and what its empty list says. */
const STATES: Record<WorkState, [string, string]> = {
  timer: [
    t("定时", "Timers"),
    t("它给自己定的提醒和起床时间会列在这里。", "Its reminders and waking time will be here."),
  ],
  due: [t("到期", "Due"), t("没有排队的工作。", "No work is in line.")],
  running: [t("进行中", "Running"), t("此刻没有工作在进行。", "Nothing is running just now.")],
  waiting: [t("等待中", "Waiting"), t("没有工作被挡住。", "Nothing is held up.")],
  failed: [
    t("出错", "Failed"),
    t("出错的工作会列在这里，30 秒后重试。", "Work that breaks is here until its next try, 30 s later."),
  ],
};

const TRIGGERS: Record<Trigger["kind"], string> = {
  check: t("它自己定的提醒", "its own reminder"),
  waited: t("等待结束", "the end of a wait"),
  visit: t("主动来访", "a visit"),
  chatter: t("群里的闲聊", "talk among others"),
  bedtime: t("该睡了", "bedtime"),
  request: t("好友或入群申请", "a request"),
  task: t("主人的任务", "an owner's task"),
  personal: t("个人时间", "personal time"),
  poke: t("戳一戳", "a poke"),
  wake: t("醒来", "waking"),
  wish: t("别人的请求", "a visitor's wish"),
};

function Count({ of }: { of: number }): JSX.Element {
  return <td class={of > 0 ? "queues-some" : "muted"}>{of}</td>;
}

type Owed = Result<"queues/depths">;

/** A failed turn has no work row, since nothing is tried again unasked, but it is owed all the same. */
function withFailedTurns({ depths, failedTurns }: Owed): Owed["depths"] {
  return depths.map((it) => (it.kind === "decide" ? { ...it, failed: it.failed + failedTurns } : it));
}

/** Work that has been due for this long is in a backlog. */
const BACKLOG_MS = 5000;

function Depths(owed: Owed): JSX.Element {
  const { failedTurns, failedRuns, isRedisDown } = owed;
  const depths = withFailedTurns(owed);
  const { now } = useContext(Frame);
  const isBehind = depths.some(({ dueSince }) => dueSince !== null && dueSince < now - BACKLOG_MS);
  const states = ["due", "running", "waiting", "timer", "failed"] as const;
  const held = depths.flatMap(({ kind, obstacles }) => Object.entries(obstacles).map((it) => [kind, ...it] as const));
  return (
    <>
      {isRedisDown && (
        <Notice tone="bad">
          <Why cause="redis" />
        </Notice>
      )}
      {isBehind && !isRedisDown && (
        <Notice tone="warn">
          {t("工作有积压：已经到期，但还没轮到。", "There is a backlog: work is due, and has yet to begin.")}
          <Remedies of={[REMEDY.concurrency]} />
        </Notice>
      )}
      <div class="scroll">
        <table class="queues-depths">
          <thead>
            <tr>
              <th>{t("种类", "Kind")}</th>
              {states.map((state) => (
                <th key={state}>{STATES[state][0]}</th>
              ))}
              <th>{t("最早到期", "Oldest due")}</th>
            </tr>
          </thead>
          <tbody>
            {depths.map((depth) => (
              <tr key={depth.kind}>
                <td>{KINDS[depth.kind]}</td>
                {states.map((state) => (
                  <Count key={state} of={depth[state]} />
                ))}
                <td>
                  {depth.dueSince === null ? <span class="muted">–</span> : <Time at={depth.dueSince} isRelative />}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {held.map(([kind, obstacle, count]) => (
        <small key={kind + obstacle}>
          {KINDS[kind]}
          {t(`：${count} 项在`, `: ${count} waiting `)}
          {WAITING_FOR[obstacle as WaitReason]}
          <Why cause={obstacle as WaitReason} isBare />
        </small>
      ))}
      {failedTurns > 0 && (
        <Notice tone="bad">
          {t(
            `有 ${failedTurns} 个回合失败，不会自动重试。`,
            `Failed turns, which are not retried unasked: ${failedTurns}. `,
          )}
          <a href={linkTo("queues", { state: "failed" })}>{t("查看", "See them")}</a>
        </Notice>
      )}
      {failedRuns > 0 && (
        <Notice tone="warn">
          {t(`有 ${failedRuns} 项记忆整理因故暂停。`, `Consolidations paused by a problem: ${failedRuns}. `)}
          <a href={linkTo("memory", { tab: "runs" })}>{t("查看", "See them")}</a>
        </Notice>
      )}
    </>
  );
}

function WorkItem({ work }: { work: RowOf<"queues/work"> }): JSX.Element {
  const { kind, key, title, isConversation, cue: trigger, waitingFor, dueAt } = work;
  const why = waitingFor ? t("", "waits ") + WAITING_FOR[waitingFor] : trigger && TRIGGERS[trigger];
  return (
    <li>
      <div class="row between">
        <span class="row">
          {KINDS[kind]}
          {isConversation && <ConversationLink id={key} title={title} />}
          {kind === "proof" && <a href={linkTo("outbox", { state: "unknown" })}>#{key}</a>}
          {why && <small>{why}</small>}
        </span>
        {dueAt !== null && (
          <small>
            <Time at={dueAt} /> · <Time at={dueAt} isRelative />
          </small>
        )}
      </div>
    </li>
  );
}

export function QueuesPage({ query }: Pick<Place, "query">): JSX.Element {
  const reading = useRead("queues/depths", {});
  const states = Object.keys(STATES) as WorkState[];
  const state = states.find((each) => each === query.state) ?? "timer";
  const depths = reading.data ? withFailedTurns(reading.data) : [];
  const countOf = (each: WorkState): number => depths.reduce((sum, depth) => sum + depth[each], 0);
  const failedTurns = state === "failed" ? (reading.data?.failedTurns ?? 0) : 0;
  const board = reading.data?.hasBoard ? (
    <a href="/queues">{t("打开 Bull Board", "Open Bull Board")}</a>
  ) : (
    <small>{t("在本进程内运行", "In this process")}</small>
  );
  return (
    <div class="stack">
      <Card title={t("待办的工作", "Work that is owed")} aside={reading.data && !reading.data.isRedisDown && board}>
        <Loaded from={reading}>{(data) => <Depths {...data} />}</Loaded>
      </Card>
      <Card>
        <Tabs
          tabs={states.map((each) => ({
            label: each === "timer" ? t("接下来", "Coming up") : `${STATES[each][0]} ${countOf(each) || ""}`,
            href: linkTo("queues", { state: each }),
            isCurrent: each === state,
          }))}
        />
        {failedTurns > 0 && <FailedTurns />}
        {(failedTurns === 0 || countOf("failed") > failedTurns) && (
          <Paged name="queues/work" input={{ state }} empty={STATES[state][1]}>
            {(rows) => (
              <ul class="list">
                {rows.map((work) => (
                  <WorkItem key={work.kind + work.key} work={work} />
                ))}
              </ul>
            )}
          </Paged>
        )}
      </Card>
    </div>
  );
}
