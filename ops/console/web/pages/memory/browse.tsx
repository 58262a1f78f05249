import type { JSX } from "preact";
import type { Document } from "../../../../../src/memory/index.js";
import { type Input, useRead } from "../../api.js";
import { t } from "../../language.js";
import { Card, Empty, Loaded } from "../../parts/layout.js";
import { SpeakerLink } from "../../parts/names.js";
import { Paged } from "../../parts/paged.js";
import { Time } from "../../parts/time.js";
import { amendPlace, type Place } from "../../place.js";
import { ChosenPlace, PlacePicker, SearchBox, Tick } from "./finding.js";
import { Promotion } from "./record.js";
import { PlaceLink, RecordList } from "./record-list.js";
import { DOCUMENTS } from "./words.js";

const MOST_PEOPLE = 5;

/** The filters live in the address, so that Back from a record returns to them. */
export function Browse({ query }: Pick<Place, "query">): JSX.Element {
  const { q, conversation, past, promoted } = query;
  const document = query.document as Document | undefined;
  const empty =
    document || conversation || promoted
      ? t("没有符合条件的记忆。", "No record fits these filters.")
      : t(
          "还没有记忆。聊天经过整理后，值得记住的事会出现在这里。",
          "Nothing is remembered yet. What is worth keeping appears here once talk has been consolidated.",
        );
  return (
    <Card>
      <div class="row">
        <SearchBox
          label={t("搜索记忆、编号或人", "Search memory, ids and people")}
          initial={q}
          onSearch={(words) => amendPlace({ q: words })}
        />
        {!q && (
          <select
            aria-label={t("类别", "Document")}
            value={document ?? ""}
            onChange={(event) => amendPlace({ document: event.currentTarget.value })}
          >
            <option value="">{t("所有类别", "All kinds")}</option>
            {Object.entries(DOCUMENTS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        )}
        {conversation ? (
          <ChosenPlace conversation={conversation} onClear={() => amendPlace({ conversation: "" })} />
        ) : (
          <PlacePicker label={t("选择对话…", "Choose a place…")} onPick={(id) => amendPlace({ conversation: id })} />
        )}
        {!q && (
          <Tick
            label={t("只看公开的", "Promoted")}
            isOn={Boolean(promoted)}
            onChange={(isOn) => amendPlace({ promoted: isOn ? "1" : "" })}
          />
        )}
        <Tick
          label={t("包括旧的", "Past ones too")}
          isOn={Boolean(past)}
          onChange={(isOn) => amendPlace({ past: isOn ? "1" : "" })}
        />
      </div>
      {q ? (
        <Found q={q} conversation={conversation} past={past} />
      ) : (
        <Paged name="memory/list" input={{ document, conversation, past, promoted }} empty={empty}>
          {(records) => <RecordList records={records} />}
        </Paged>
      )}
    </Card>
  );
}

function Found(input: Input<"memory/find">): JSX.Element {
  const people = useRead("people/list", { q: input.q }, false).data?.rows.slice(0, MOST_PEOPLE) ?? [];
  return (
    <Loaded from={useRead("memory/find", input, false)}>
      {({ records, messages, isCut }) => (
        <>
          <small>
            {input.conversation
              ? t(
                  "按字面搜索它在这个对话里能想起的记忆和消息。",
                  "The records and messages with these words that the persona could recall there.",
                )
              : t(
                  "按字面搜索所有记忆。选一个对话，还能搜那里的消息。",
                  "All records with these words. Choose a place to search its messages too.",
                )}{" "}
            {isCut && t("只显示最相关的，多写几个词可以缩小范围。", "Only the best are shown; add words to narrow it.")}
          </small>
          {people.length > 0 && (
            <div class="row">
              <small>{t("这些人的记忆在各自的页面：", "These people's records are on their pages:")}</small>
              {people.map(({ speakers: [id = ""], names }) => (
                <SpeakerLink key={id} id={id} name={names[0]} />
              ))}
            </div>
          )}
          {records.length + messages.length + people.length === 0 && (
            <Empty>{t("什么也没找到。", "Nothing was found.")}</Empty>
          )}
          <RecordList records={records} />
          {messages.length > 0 && <h3>{t("消息", "Messages")}</h3>}
          <ul class="list">
            {messages.map((message) => (
              <li key={message.eventId}>
                <p class="said memory-text">{message.text}</p>
                <small>
                  <SpeakerLink id={message.speaker} name={message.who} /> · <PlaceLink {...message} /> ·{" "}
                  <Time at={message.at} />
                </small>
              </li>
            ))}
          </ul>
        </>
      )}
    </Loaded>
  );
}

export function Offers(): JSX.Element {
  return (
    <Card>
      <p class="muted">
        {t(
          "它对自己的认识，起初只留在得来的那个对话里。公开之后，它在所有对话里都会记得。整理改写了你公开过的记忆时，新的说法也在这里等你同意。",
          "What the persona learns about itself stays in the conversation where it learned it. Promote an entry to make it part of who it is everywhere. When consolidation rewrites a record that you promoted, the new wording waits here too.",
        )}
      </p>
      <Paged
        name="memory/offers"
        input={{}}
        empty={t(
          "没有待公开的条目。整理时它写下的关于自己的事会出现在这里。",
          "Nothing is offered. What consolidation notes about the persona itself appears here.",
        )}
      >
        {(records) => <RecordList records={records} aside={(record) => <Promotion record={record} />} />}
      </Paged>
    </Card>
  );
}
