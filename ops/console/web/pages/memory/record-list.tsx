import type { ComponentChildren, JSX } from "preact";
import type { MemoryRecord } from "../../../../../src/memory/index.js";
import { t } from "../../language.js";
import { Badge } from "../../parts/layout.js";
import { ConversationLink, kindOf, SpeakerLink } from "../../parts/names.js";
import type { RowOf } from "../../parts/paged.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../place.js";
import { DOCUMENTS, STATES, TENDED } from "./words.js";

type Listed = RowOf<"memory/list">;

export function RecordBadges({ record }: { record: MemoryRecord }): JSX.Element {
  const { document, state, promoted, offered, authored, tended } = record;
  return (
    <>
      <Badge>{DOCUMENTS[document]}</Badge>
      {state !== "active" && <Badge tone="warn">{STATES[state]}</Badge>}
      {promoted === 1 && <Badge tone="good">{t("已公开", "Promoted")}</Badge>}
      {offered === 1 && <Badge tone="warn">{t("旧版曾公开", "Was public")}</Badge>}
      {authored === 1 && state === "active" && <Badge tone="good">{t("你写的", "Your words")}</Badge>}
      {tended && <Badge>{TENDED[tended]}</Badge>}
    </>
  );
}

export function RecordLink({ record: { id, title, text, state } }: { record: MemoryRecord }): JSX.Element {
  return (
    <a href={linkTo("memory", { record: id })} class={`said memory-text ${state === "active" ? "" : "memory-past"}`}>
      {title && <strong>{title} · </strong>}
      {text}
    </a>
  );
}

export function PlaceLink({ conversation, place }: { conversation: string; place: string | null }): JSX.Element {
  return (
    <>
      {conversation !== "self" && `${kindOf(conversation)} `}
      <ConversationLink id={conversation} title={place} />
    </>
  );
}

export function RecordList({
  records,
  aside,
}: {
  records: Listed[];
  aside?(record: Listed): ComponentChildren;
}): JSX.Element {
  return (
    <ul class="list">
      {records.map((record) => (
        <li key={record.id}>
          <RecordLink record={record} />
          <div class="row">
            <RecordBadges record={record} />
            <small>
              {record.subject && (
                <>
                  {t("关于", "about")} <SpeakerLink id={record.subject} name={record.who} /> ·{" "}
                </>
              )}
              <PlaceLink {...record} /> · <Time at={record.createdAt} />
            </small>
            {aside && <span class="row end grow">{aside(record)}</span>}
          </div>
        </li>
      ))}
    </ul>
  );
}
