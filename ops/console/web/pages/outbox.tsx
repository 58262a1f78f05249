import "./outbox.css";
import type { JSX } from "preact";
import type { BubbleState } from "../../../../src/ports/index.js";
import { act, useRead } from "../api.js";
import { t } from "../language.js";
import { ActionButton } from "../parts/acting.js";
import { Badge, Card, Notice, Tabs, type Tone } from "../parts/layout.js";
import { ConversationLink } from "../parts/names.js";
import { Paged, type RowOf } from "../parts/paged.js";
import { REMEDY, Remedies, type Remedy } from "../parts/remedies.js";
import { Time } from "../parts/time.js";
import { linkTo, type Place } from "../place.js";

type Bubble = RowOf<"outbox/list">;

const STATES: Record<BubbleState, { name: string; tone: Tone; empty: string }> = {
  unknown: {
    name: t("不确定", "Unknown"),
    tone: "warn",
    empty: t("没有存疑的发送。", "No send is in doubt."),
  },
  pending: {
    name: t("待发", "Pending"),
    tone: "plain",
    empty: t("还在输入或等账号上线的消息会列在这里。", "Bubbles wait here while being typed, or for the account."),
  },
  submitted: {
    name: t("已提交", "Submitted"),
    tone: "plain",
    empty: t("没有消息在等平台的答复。", "No bubble awaits the platform's answer."),
  },
  delivered: {
    name: t("已送达", "Delivered"),
    tone: "good",
    empty: t("有回执的消息会列在这里。", "Bubbles with a receipt will be here."),
  },
  failed: {
    name: t("失败", "Failed"),
    tone: "bad",
    empty: t("被平台拒绝或被你放弃的消息会列在这里。", "Bubbles that a platform refused or you dropped will be here."),
  },
  cancelled: {
    name: t("已取消", "Cancelled"),
    tone: "plain",
    empty: t("过了时效或被打断而没发的消息会列在这里。", "Bubbles that went stale or were interrupted will be here."),
  },
};

const KINDS: Record<Bubble["kind"], string> = {
  reply: t("回复", "reply"),
  proactive: t("主动发言", "wrote first"),
  notice: t("通知", "notice"),
  promised: t("提醒", "reminder"),
};

const REMEDIES: Partial<Record<BubbleState, Remedy[]>> = {
  failed: [REMEDY.say, REMEDY.account],
  cancelled: [REMEDY.say],
};

function StateBadge({ state }: { state: BubbleState }): JSX.Element {
  return <Badge tone={STATES[state].tone}>{STATES[state].name}</Badge>;
}

function Trail({ bubble: { trail, state, createdAt, deadline, platformId } }: { bubble: Bubble }): JSX.Element {
  return (
    <details open={state === "unknown" || state === "failed"}>
      <summary>{t("经过", "Evidence")}</summary>
      <ol class="outbox-trail">
        <li class="row">
          <StateBadge state="pending" /> {t("放入发件箱", "put in the outbox")}
          <small>
            <Time at={createdAt} />
          </small>
        </li>
        {trail.map((step, index) => (
          <li key={index} class="row">
            <StateBadge state={step.state} /> <span>{step.why}</span>
            <small>
              <Time at={step.at} />
            </small>
          </li>
        ))}
        {state === "pending" && (
          <li class="muted">
            {t("届时仍未发出就取消：", "Cancelled if still unsent at ")}
            <Time at={deadline} />
          </li>
        )}
        {platformId !== null && (
          <li class="muted">
            {t("平台消息号 ", "The platform's id: ")}
            <code>{platformId}</code>
          </li>
        )}
      </ol>
    </details>
  );
}

function Verdicts({ bubble: { id, text, canBeAsked } }: { bubble: Bubble }): JSX.Element {
  async function check(): Promise<string> {
    await act("outbox/check", { id });
    return t(
      "账号在线时就会去查；查到了会自动改为已送达。",
      "It looks as soon as it is online, and proof settles this.",
    );
  }
  return (
    <div class="row">
      {canBeAsked && <ActionButton run={check}>{t("再查一次", "Check again")}</ActionButton>}
      <ActionButton
        run={() => act("outbox/resolve", { id, verdict: "delivered" })}
        warning={t(
          "你在聊天里看到它了吗？标记后它会记入对话历史，不能撤销。",
          "Have you seen it in the chat? It joins the history as said, and this cannot be undone.",
        )}
      >
        {t("标为已送达", "Mark delivered")}
      </ActionButton>
      <ActionButton
        run={() => act("outbox/resolve", { id, verdict: "drop" })}
        warning={t("它将记为失败，之后不能再重发。", "It will count as failed, and can never be sent again.")}
      >
        {t("放弃", "Drop")}
      </ActionButton>
      {text !== "" && (
        <ActionButton
          kind="danger"
          run={() => act("outbox/resolve", { id, verdict: "resend" })}
          warning={t(
            "第一次可能已经送达，那样对方会收到两遍，重复发送也可能让账号受限。请先看一眼聊天。",
            "The first may have arrived. Then they get it twice, and repeats can get an account restricted. Look in the chat first.",
          )}
        >
          {t("重新发送", "Send again")}
        </ActionButton>
      )}
    </div>
  );
}

function BubbleItem({ bubble }: { bubble: Bubble }): JSX.Element {
  const { id, conversation, title, kind, turn, text, state, createdAt } = bubble;
  return (
    <li>
      <div class="row between">
        <span class="row">
          <StateBadge state={state} />
          <ConversationLink id={conversation} title={title} />
          <small>
            #{id} · {KINDS[kind]}
          </small>
          <a href={linkTo("conversations", { id: conversation, bubble: id, ...(turn !== null && { turn }) })}>
            {turn === null ? t("在对话里看", "in the chat") : t("为什么", "why")}
          </a>
        </span>
        <small>
          <Time at={createdAt} />
        </small>
      </div>
      {text === "" ? (
        <small>{t("内容已被遗忘", "Its text has been forgotten.")}</small>
      ) : (
        <p class="said outbox-text">{text}</p>
      )}
      <Trail bubble={bubble} />
      {state === "unknown" && <Verdicts bubble={bubble} />}
      <Remedies of={REMEDIES[state] ?? []} about={{ conversation }} />
    </li>
  );
}

export function OutboxPage({ query }: Pick<Place, "query">): JSX.Element {
  const { data: counts } = useRead("outbox/counts", {});
  const states = Object.keys(STATES) as BubbleState[];
  const state = states.find((each) => each === query.state);
  const tabs = states.map((each) => ({
    label: (
      <>
        {STATES[each].name}{" "}
        {counts?.[each] ? <Badge tone={each === "unknown" ? "warn" : "plain"}>{counts[each]}</Badge> : null}
      </>
    ),
    href: linkTo("outbox", { state: each }),
    isCurrent: each === state,
  }));
  const nothingYet = t(
    "它发出的每条消息都会连同回执列在这里。",
    "Each bubble that it sends will be here, with its evidence.",
  );
  return (
    <div class="stack outbox-page">
      <Tabs tabs={[{ label: t("全部", "All"), href: linkTo("outbox"), isCurrent: !state }, ...tabs]} />
      {state === "unknown" && (
        <Notice>
          {t(
            "这些消息可能送达了，也可能没有，所以不会自动重发。只有 B 站可以再查，而且查不到并不说明没发出；QQ 无法查询，请自己看一眼聊天。",
            "These may or may not have arrived, so none is sent again unasked. Only Bilibili can be checked again, and finding nothing there proves nothing. QQ cannot be asked: look in the chat yourself.",
          )}
        </Notice>
      )}
      <Card>
        <Paged name="outbox/list" input={{ state }} empty={state ? STATES[state].empty : nothingYet}>
          {(rows) => (
            <ul class="list">
              {rows.map((bubble) => (
                <BubbleItem key={bubble.id} bubble={bubble} />
              ))}
            </ul>
          )}
        </Paged>
      </Card>
    </div>
  );
}
