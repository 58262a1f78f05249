import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton, useActing } from "../../parts/acting.js";
import { Badge, Notice } from "../../parts/layout.js";
import { ConversationLink, kindOf, SpeakerLink } from "../../parts/names.js";
import type { RowOf } from "../../parts/paged.js";
import { Time } from "../../parts/time.js";
import { useUnsaved } from "../../parts/unsaved.js";
import { linkTo } from "../../place.js";
import { Words } from "../conversations/lines.js";
import { ADDRESSED, causeOf } from "../conversations/words.js";
import { amountOf, UNKNOWN } from "../overview/numbers.js";

type Draft = RowOf<"drafts/list">;

const CONFIRM = t(
  "这会不管过滤词照样发出，可能让账号受限或被封。",
  "This sends it despite the word filter, which may get the account restricted or banned.",
);

export function DraftCard({ draft, isWaiting }: { draft: Draft; isWaiting: boolean }): JSX.Element {
  const { id, conversation, title, createdAt, heldBy, caught, checked, lines, earlier, parts } = draft;
  const { isBusy, outcome, start } = useActing();
  const [edited, setEdited] = useState<string>();
  const isDone = outcome?.tone === "good";
  const disabled = isBusy || isDone || !isWaiting;
  const send = (isConfirmed?: true): Promise<void> =>
    start(() => act("drafts/send", { id, text: edited, isConfirmed }));
  const isEditing = edited !== undefined;
  useUnsaved(isEditing && edited !== draft.text && isWaiting && !isDone);
  return (
    <article
      class="card drafts-card"
      aria-label={t(`草稿 ${id}`, `Draft ${id}`)}
      data-over={isDone || !isWaiting || undefined}
    >
      <header>
        <span class="row">
          <strong>
            <ConversationLink id={conversation} title={title} />
          </strong>
          <small>
            {kindOf(conversation)} · #{id} · <Time at={createdAt} />
          </small>
        </span>
        {heldBy === "filter" || caught ? (
          <Badge tone="bad">{checked ?? t("被过滤词拦下", "Caught by the filter")}</Badge>
        ) : (
          <Badge>{t("试运行", "Trial")}</Badge>
        )}
      </header>
      <ol class="talk-lines">
        {earlier > 0 && (
          <li>
            <small>{t(`前面还有 ${earlier} 条`, `Lines before these: ${earlier}`)}</small>
          </li>
        )}
        {lines.map((message) => (
          <li key={message.id} class={message.isOwn ? "talk-line talk-own" : "talk-line"}>
            <small>
              {message.isOwn ? <bdi>{message.name}</bdi> : <SpeakerLink id={message.speaker} name={message.name} />}
            </small>
            <Words message={message} />
          </li>
        ))}
        {isEditing ? (
          <li class="field">
            <textarea
              ref={focus}
              aria-label={t("要发的话", "What to send")}
              rows={parts.length + 1}
              value={edited}
              disabled={isDone}
              onInput={({ currentTarget }) => setEdited(currentTarget.value)}
            />
            <small>
              {t("改过的草稿会作为一条文字消息发出。", "An edited draft goes out as one message of plain text.")}
            </small>
          </li>
        ) : (
          parts.map((text, index) => (
            <li key={index} class="talk-line talk-own">
              <div class="talk-words said drafts-words">{text}</div>
            </li>
          ))
        )}
      </ol>
      <Facts {...draft} />
      <footer class="row">
        {(isEditing || !caught) && (
          <button type="button" class="primary" disabled={disabled} onClick={() => send()}>
            {t("发送", "Send")}
          </button>
        )}
        <button type="button" disabled={disabled} onClick={() => setEdited(isEditing ? undefined : draft.text)}>
          {isEditing ? t("不改了", "Undo the edit") : t("修改", "Edit")}
        </button>
        <button type="button" disabled={disabled} onClick={() => start(() => act("drafts/drop", { id }))}>
          {t("丢弃", "Drop")}
        </button>
        {(caught || (isEditing && outcome?.tone === "bad")) && (
          <ActionButton kind="danger" warning={CONFIRM} disabled={disabled} run={() => send(true)}>
            {t("照发", "Send anyway")}
          </ActionButton>
        )}
        {outcome?.tone === "bad" ? (
          <Notice tone="bad">{outcome.text}</Notice>
        ) : (
          <small class={isDone ? "outcome good" : undefined} role="status">
            {outcome?.text ??
              (!isWaiting && !isBusy && t("已在别处处理，或已过期。", "Dealt with elsewhere, or lapsed."))}
          </small>
        )}
      </footer>
    </article>
  );
}

function focus(element: HTMLTextAreaElement | null): void {
  element?.focus();
}

function Facts({ conversation, turn, cues, lines, reason, uses, lapsesAt, caught }: Draft): JSX.Element {
  const addressed = lines.flatMap(({ addressed, turn: settling }) =>
    addressed && settling === turn ? ADDRESSED[addressed] : [],
  );
  const causes = [...new Set([...addressed, ...cues.map(causeOf)])];
  const cost = amountOf(uses, "cost");
  return (
    <dl class="facts">
      {caught && (
        <>
          <dt>{t("过滤词", "Caught by")}</dt>
          <dd class="said outcome bad">{caught}</dd>
        </>
      )}
      <dt>{t("起因", "Opened by")}</dt>
      <dd>
        {turn === null ? (
          t("不是模型写的，是你或某个程序让它说的", "You or a program asked for it, and not the model")
        ) : (
          <>
            {causes.join(" · ")}{" "}
            <a href={linkTo("conversations", { id: conversation, turn })}>{t("详情", "Details")}</a>
          </>
        )}
      </dd>
      {reason && (
        <>
          <dt>{t("它的理由", "Its reason")}</dt>
          <dd class="said">{reason}</dd>
        </>
      )}
      {uses.length > 0 && (
        <>
          <dt>{t("费用", "Cost")}</dt>
          <dd>
            {cost !== UNKNOWN && `${cost} · `}
            {t("Token：", "tokens: ")}
            {amountOf(uses, "tokens")}
          </dd>
        </>
      )}
      <dt>{t("过期", "Lapses")}</dt>
      <dd>
        <Time at={lapsesAt} isRelative />
      </dd>
    </dl>
  );
}
