import type { JSX } from "preact";
import { useRead } from "../../api.js";
import { t } from "../../language.js";
import { Fault } from "../../parts/fixes.js";
import { Card, Notice } from "../../parts/layout.js";
import { ConversationLink } from "../../parts/names.js";
import { Paged, type RowOf } from "../../parts/paged.js";
import { REMEDY, Remedies } from "../../parts/remedies.js";
import { Time } from "../../parts/time.js";
import { type Cause, Why } from "../../parts/whys.js";
import { linkTo } from "../../place.js";
import type { Now } from "./present.js";

export function Alerts(): JSX.Element | null {
  if (!useRead("overview/alerts", {}).data?.rows.length) return null;
  return (
    <Paged name="overview/alerts" input={{}} empty="">
      {(rows) =>
        rows.map((alert) => (
          <Notice key={alert.cause} tone="warn">
            <small class="overview-when">
              <Time at={alert.raisedAt} isRelative />
            </small>
            <Fault of={alert} />
          </Notice>
        ))
      }
    </Paged>
  );
}

export function FailedTurns(): JSX.Element {
  return (
    <Card title={t("失败的回合", "Failed turns")}>
      <Paged name="overview/failed" input={{}} empty={t("没有了。", "None is left.")}>
        {(rows) => (
          <ul class="list overview-long">
            {rows.map(({ id, conversation, title, startedAt, ...fault }) => (
              <li key={id}>
                <div class="row">
                  <ConversationLink id={conversation} title={title} />
                  <small class="grow">
                    <Time at={startedAt} isRelative />
                  </small>
                  <a href={linkTo("conversations", { id: conversation, turn: id })}>{t("为什么？", "Why?")}</a>
                </div>
                <div>
                  <Fault of={fault} about={{ conversation, turn: id }} first={[REMEDY.retry]} />
                </div>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

function causeOf(
  { hold, turnState, waitingFor, connector }: RowOf<"overview/pending">,
  connectors: Now["connectors"],
): Cause {
  const isServed =
    connector === "console" || connectors.some(({ id, state }) => id === connector && state !== "stopped");
  if (hold) return hold;
  if (turnState === "calling") return "deciding";
  return waitingFor ?? (turnState === "failed" ? "failed" : isServed ? "settling" : "offline");
}

export function Pending({ connectors }: Pick<Now, "connectors">): JSX.Element {
  return (
    <Card title={t("待处理", "Pending")}>
      <Paged name="overview/pending" input={{}} empty={t("没有消息在等它。", "No message is waiting for the persona.")}>
        {(rows) => (
          <ul class="list overview-long">
            {rows.map((row) => (
              <li key={row.conversation}>
                <div class="row between">
                  <ConversationLink id={row.conversation} title={row.title} />
                  <small>
                    {t(`${row.messages} 条 · `, `${row.messages} since `)}
                    <Time at={row.since} isRelative />
                  </small>
                </div>
                <small>
                  {row.waitingFor && row.dueAt !== null && (
                    <>
                      {t("下次查看：", "Next look: ")}
                      <Time at={row.dueAt} />
                      {" · "}
                    </>
                  )}
                  <Why
                    cause={causeOf(row, connectors)}
                    conversation={row.conversation}
                    speaker={row.speaker}
                    turn={row.turn}
                  />
                </small>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

export function Late(): JSX.Element | null {
  if (!useRead("overview/late", {}).data?.rows.length) return null;
  return (
    <Card title={t("来得太迟，没有回复", "Too late to answer")} aside={<Remedies of={[REMEDY.maxAge]} />}>
      <Paged name="overview/late" input={{}} empty="">
        {(rows) => (
          <ul class="list overview-long">
            {rows.map(({ conversation, title, messages, sentAt }) => (
              <li key={conversation}>
                <div class="row between">
                  <ConversationLink id={conversation} title={title} />
                  <small>
                    {t(`${messages} 条 · 最后一条发于 `, `${messages}, the last sent `)}
                    <Time at={sentAt} />
                  </small>
                </div>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

export function Gaps(): JSX.Element {
  const empty = t(
    "没有已知的缺口。离线期间补不回来的消息会记在这里。",
    "None is known. Times whose messages could not be fetched will be here.",
  );
  return (
    <Card title={t("消息缺口", "Gaps in the history")}>
      <Paged name="overview/gaps" input={{}} empty={empty}>
        {(rows) => (
          <ul class="list overview-long">
            {rows.map(({ conversation, title, from, to }) => (
              <li key={conversation + from}>
                <div class="row between">
                  <ConversationLink id={conversation} title={title} />
                  <small>
                    <Time at={from} /> – <Time at={to} />
                  </small>
                </div>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
