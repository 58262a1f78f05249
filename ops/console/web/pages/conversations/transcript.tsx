import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Outline } from "../../../../../src/reports/index.js";
import type { ForPage } from "../../../wording.js";
import { useRead } from "../../api.js";
import { t } from "../../language.js";
import { Badge, Empty, Loaded } from "../../parts/layout.js";
import { kindOf } from "../../parts/names.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../place.js";
import { HeldBadges } from "./held.js";
import { BubbleLine, MessageLine } from "./lines.js";
import { causeOf, titleOf, verdictOf } from "./words.js";

/** `turn` is the one being explained, if any. */
export function Transcript({ id, turn }: { id: string; turn: number }): JSX.Element {
  const [cursors, setCursors] = useState<string[]>([]);
  const reading = useRead("conversations/transcript", { id, cursor: cursors.at(-1) });
  return (
    <section class="talk-pane talk-transcript">
      <header>
        <a class="talk-back" href={linkTo("conversations")}>
          {t("‹ 全部", "‹ All")}
        </a>
        <h2 class="talk-clip">
          <bdi>{titleOf(id, reading.data?.title)}</bdi>
        </h2>
        {id !== "self" && (
          <>
            <small class="talk-clip grow">
              {kindOf(id)} · {id}
            </small>
            <a href={linkTo("conversations", { id, controls: 1 })}>{t("管理", "Controls")}</a>
          </>
        )}
        {reading.data && <HeldBadges {...reading.data} />}
      </header>
      <div class="talk-body talk-upward" key={cursors.length}>
        <Loaded from={reading}>
          {({ rows, next }) => (
            <ol class="talk-lines">
              {next !== null && (
                <li class="pager">
                  <button type="button" onClick={() => setCursors([...cursors, next])}>
                    {t("更早的", "Earlier")}
                  </button>
                </li>
              )}
              {rows.toReversed().map((row) => {
                const key = row.position.join();
                if ("message" in row) return <MessageLine key={key} conversation={id} message={row.message} />;
                if ("bubble" in row) return <BubbleLine key={key} bubble={row.bubble} />;
                return <Marker key={key} conversation={id} turn={row.turn} isCurrent={row.turn.id === turn} />;
              })}
              {rows.length === 0 && (
                <li>
                  <Empty>{t("这里还没有消息。", "Nothing has been said here yet.")}</Empty>
                </li>
              )}
              {cursors.length > 0 && (
                <li class="pager">
                  <button type="button" onClick={() => setCursors(cursors.slice(0, -1))}>
                    {t("更晚的", "Later")}
                  </button>
                  <button type="button" onClick={() => setCursors([])}>
                    {t("回到最新", "Latest")}
                  </button>
                </li>
              )}
            </ol>
          )}
        </Loaded>
      </div>
    </section>
  );
}

interface MarkerProps {
  conversation: string;
  turn: ForPage<Outline>;
  isCurrent: boolean;
}

function Marker({ conversation, turn, isCurrent }: MarkerProps): JSX.Element {
  const [verdict, tone] = verdictOf(turn);
  const notes = [...turn.cues.map(causeOf), turn.decision?.replyPlan.reason ?? turn.decision?.reading].filter(Boolean);
  return (
    <li class="talk-marker">
      <a href={linkTo("conversations", { id: conversation, turn: turn.id })} aria-current={isCurrent || undefined}>
        {turn.cues.length > 0 && <Time at={turn.startedAt} />}
        <Badge tone={tone}>{verdict}</Badge>
        {notes.length > 0 && <bdi class="talk-clip">{notes.join(" · ")}</bdi>}
        <span class="talk-why">{t("为什么？", "Why?")}</span>
      </a>
    </li>
  );
}
