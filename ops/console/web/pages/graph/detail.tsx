import type { JSX } from "preact";
import type { GraphNode } from "../../../../../src/reports/index.js";
import { useRead } from "../../api.js";
import { t } from "../../language.js";
import { Card, Loaded } from "../../parts/layout.js";
import { kindOf } from "../../parts/names.js";
import { linkTo } from "../../place.js";
import { EXPIRED, Facts, NO_RECORD, SourceTime } from "../memory/record.js";
import { RecordBadges } from "../memory/record-list.js";
import { nameOf } from "./looks.js";

const DETAILS = { person: Person, conversation: Conversation, record: OneRecord, source: Source };
const ONLY_THIS = t("只看这里", "Focus on this");

/** What the graph leaves out of a node, read when it is picked. */
export function Detail({ node, onClose }: { node: GraphNode; onClose(): void }): JSX.Element {
  const Body = DETAILS[node.kind];
  const close = (
    <button type="button" aria-label={t("关闭", "Close")} onClick={onClose}>
      ✕
    </button>
  );
  return (
    <aside class="graph-detail">
      <Card title={<bdi>{node.kind === "record" ? node.key : nameOf(node)}</bdi>} aside={close}>
        <Body id={node.key} />
      </Card>
    </aside>
  );
}

function Person({ id: speaker }: { id: string }): JSX.Element {
  return (
    <Loaded from={useRead("people/show", { speaker }, false)}>
      {({ accounts, names }) => (
        <>
          <small>{accounts.map(({ id }) => id).join(" = ")}</small>
          {names.slice(1, 6).map((name) => (
            <small key={name}>
              {t("也叫", "Also called")} <bdi>{name}</bdi>
            </small>
          ))}
          <div class="row between">
            <a href={linkTo("people", { speaker })}>{t("查看这个人", "Open this person")}</a>
            <a href={linkTo("graph", { speaker })}>{ONLY_THIS}</a>
          </div>
        </>
      )}
    </Loaded>
  );
}

function Conversation({ id }: { id: string }): JSX.Element {
  return (
    <>
      <small>
        {kindOf(id)} · {id}
      </small>
      <div class="row between">
        <a href={linkTo("conversations", { id })}>{t("聊天记录", "Transcript")}</a>
        <a href={linkTo("memory", { conversation: id })}>{t("这里的记忆", "Records")}</a>
        <a href={linkTo("graph", { conversation: id })}>{ONLY_THIS}</a>
      </div>
    </>
  );
}

function OneRecord({ id }: { id: string }): JSX.Element {
  return (
    <Loaded from={useRead("memory/show", { record: Number(id.slice(1)) }, false)}>
      {({ record }) =>
        record ? (
          <>
            <p class="said">{record.text}</p>
            <div class="row">
              <RecordBadges record={record} />
            </div>
            <Facts record={record} />
            <a href={linkTo("memory", { record: record.id })}>{t("来源与历史", "Sources and history")}</a>
          </>
        ) : (
          NO_RECORD
        )
      }
    </Loaded>
  );
}

function Source({ id }: { id: string }): JSX.Element {
  const message = Number(id.slice(1));
  return (
    <Loaded from={useRead("graph/source", { message }, false)}>
      {({ said }) =>
        said ? (
          <>
            <p class="said memory-quote">{said.text}</p>
            <small>
              <SourceTime message={message} {...said} />
            </small>
          </>
        ) : (
          EXPIRED
        )
      }
    </Loaded>
  );
}
