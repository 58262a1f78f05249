import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Landmark, Outline } from "../../../../../src/reports/index.js";
import type { ForPage } from "../../../wording.js";
import { useRead } from "../../api.js";
import { t } from "../../language.js";
import { useKept } from "../../parts/kept.js";
import { Badge, Empty, Loaded } from "../../parts/layout.js";
import { kindOf } from "../../parts/names.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../place.js";
import { HeldBadges } from "./held.js";
import { BubbleLine, MessageLine } from "./lines.js";
import { causeOf, titleOf, verdictOf } from "./words.js";

/** Which page is shown. With nothing in it, that is the latest. */
type View = Landmark & { cursor?: string };

/** It opens at what the address names, and stays there while a pane beside it opens or closes. */
export function Transcript({ id, turn, message, bubble }: Landmark & { id: string }): JSX.Element {
  const [view, setView] = useKept<View>(`transcript ${id}`, { turn, message, bubble });
  useLayoutEffect(() => {
    if ((message || bubble) && (message !== view.message || bubble !== view.bubble)) setView({ message, bubble });
  }, [message, bubble]);
  const reading = useRead("conversations/transcript", { id, ...view });

  const body = useRef<HTMLDivElement>(null);
  const revealed = useRef<Element | null>(null);
  // On a phone this pane may be hidden behind another at first.
  useLayoutEffect(() => {
    const line = body.current?.offsetParent ? body.current.querySelector(".talk-focus") : null;
    if (line !== revealed.current) line?.firstElementChild?.scrollIntoView({ block: "center" });
    revealed.current = line;
  });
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
            <a href={linkTo("conversations", { id, search: 1 })}>{t("搜索", "Search")}</a>
            <a href={linkTo("conversations", { id, controls: 1 })}>{t("管理", "Controls")}</a>
          </>
        )}
        {reading.data && <HeldBadges {...reading.data} />}
      </header>
      <div class="talk-body talk-upward" key={JSON.stringify(view)} ref={body}>
        <Loaded from={reading}>
          {({ rows, next, later, isLatest, focus }) => (
            <ol class="talk-lines">
              {next !== null && (
                <li class="pager">
                  <button type="button" onClick={() => setView({ cursor: next })}>
                    {t("更早的", "Earlier")}
                  </button>
                </li>
              )}
              {rows.toReversed().map((row) => {
                const key = row.position.join(".");
                return (
                  <li key={key} class={key === focus ? "talk-focus" : undefined}>
                    {"message" in row && <MessageLine conversation={id} message={row.message} />}
                    {"bubble" in row && <BubbleLine bubble={row.bubble} />}
                    {"turn" in row && <Marker conversation={id} turn={row.turn} isCurrent={row.turn.id === turn} />}
                  </li>
                );
              })}
              {rows.length === 0 && (
                <li>
                  <Empty>{t("这里还没有消息。", "Nothing has been said here yet.")}</Empty>
                </li>
              )}
              {!isLatest && (
                <li class="pager">
                  <button type="button" onClick={() => setView(later ? { cursor: later } : {})}>
                    {t("更晚的", "Later")}
                  </button>
                  <button type="button" onClick={() => setView({})}>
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
  const notes = [
    ...turn.cues.map(causeOf),
    turn.decision?.replyPlan.reason ?? turn.decision?.reading ?? turn.problem,
  ].filter(Boolean);
  return (
    <div class="talk-marker">
      <a href={linkTo("conversations", { id: conversation, turn: turn.id })} aria-current={isCurrent || undefined}>
        {turn.cues.length > 0 && <Time at={turn.startedAt} />}
        <Badge tone={tone}>{verdict}</Badge>
        {notes.length > 0 && <bdi class="talk-clip">{notes.join(" · ")}</bdi>}
        <span class="talk-why">{t("为什么？", "Why?")}</span>
      </a>
    </div>
  );
}
