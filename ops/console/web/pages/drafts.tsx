import "./drafts/drafts.css";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Input, type Result, useRead } from "../api.js";
import { t } from "../language.js";
import { Badge, Card, Empty, Loaded, Tabs } from "../parts/layout.js";
import { Pager } from "../parts/paged.js";
import { linkTo, type Place } from "../place.js";
import { DraftCard } from "./drafts/draft.js";

type Choice = Omit<Input<"drafts/list">, "cursor">;

/** With `draft`, the list begins at that one. */
export function DraftsPage({ query: { conversation, caught, draft } }: Pick<Place, "query">): JSX.Element {
  const { data: counts } = useRead("drafts/counts", {});
  const chats = counts?.chats ?? [];
  const tab = (
    label: string,
    count: number,
    query: Record<string, string>,
    isCurrent: boolean,
  ): Parameters<typeof Tabs>[0]["tabs"][number] => ({
    label: (
      <>
        {label} <Badge>{count}</Badge>
      </>
    ),
    href: linkTo("drafts", query),
    isCurrent,
  });
  const all = chats.reduce((sum, { drafts }) => sum + drafts, 0);
  const isListed = !conversation || chats.some((chat) => chat.conversation === conversation);
  return (
    <div class="stack drafts">
      <p class="muted">
        {t(
          "它想说、但被试运行或过滤词拦下的话。你不发，就没有人看得到，它也不会当作自己说过；不处理的会自己过期。",
          "What it would have said, had a trial or the word filter not held it. Nobody sees a draft unless you send it, and the persona does not take it for said. Those that you leave lapse by themselves.",
        )}
      </p>
      <div class="row between">
        <Tabs
          tabs={[
            tab(t("全部", "All"), all, {}, !caught),
            tab(t("被过滤词拦下", "Caught by the filter"), counts?.caught ?? 0, { caught: "1" }, Boolean(caught)),
          ]}
        />
        <select
          aria-label={t("对话", "Chat")}
          value={conversation ?? ""}
          onChange={({ currentTarget: { value } }) =>
            location.assign(linkTo("drafts", value ? { conversation: value } : {}))
          }
        >
          <option value="">{t("所有对话", "Every chat")}</option>
          {!isListed && <option value={conversation}>{conversation} (0)</option>}
          {chats.map((chat) => (
            <option key={chat.conversation} value={chat.conversation}>
              {chat.title || chat.conversation} ({chat.drafts})
            </option>
          ))}
        </select>
      </div>
      <Pages
        key={[conversation, caught, draft].join()}
        choice={{ conversation, heldBy: caught ? "filter" : undefined }}
        first={Number(draft) ? [Number(draft) + 1] : []}
      />
    </div>
  );
}

export function ChatDrafts({ conversation }: { conversation: string }): JSX.Element {
  return (
    <div class="stack drafts">
      <Pages choice={{ conversation }} first={[]} />
    </div>
  );
}

function Pages({ choice, first }: { choice: Choice; first: number[] }): JSX.Element {
  const [{ cursors, turns }, setPlace] = useState({ cursors: first, turns: 0 });
  function turnTo(cursors: number[]): void {
    setPlace({ cursors, turns: turns + 1 });
    scrollTo(0, 0);
  }
  return <Page key={turns} choice={choice} cursors={cursors} onTurn={turnTo} />;
}

interface PageProps {
  choice: Choice;
  cursors: number[];
  onTurn(cursors: number[]): void;
}

/** Once shown, its drafts stay where they are, so that a click meant for one never sends another. */
function Page({ choice, cursors, onTurn }: PageProps): JSX.Element {
  const [shown, setShown] = useState<Result<"drafts/list">>();
  const top = shown?.rows[0];
  const reading = useRead("drafts/list", { ...choice, cursor: top ? top.id + 1 : cursors.at(-1) });
  const { data: live } = reading;
  useEffect(() => {
    if (!shown && live?.rows.length) setShown(live);
  }, [shown, live]);
  // A reply is held once it has been typed, so a new draft can have a lower id than one that is shown.
  const between = live?.rows.filter(({ id }) => id > (shown?.next ?? 0) && !shown?.rows.some((row) => row.id === id));
  const newer = shown && live ? live.newer + (between?.length ?? 0) : 0;
  return (
    <Loaded from={shown ? { data: shown } : reading}>
      {({ rows, next }) => (
        <>
          {rows.length === 0 && (
            <Card>
              <Empty>
                {t(
                  "没有等着的草稿。想先看看它在某个群会说什么，请在那个对话的“管理 → 发言”里开始试运行。",
                  "No draft is waiting. To see what it would say in a group, put that conversation on trial under Controls → Speaking.",
                )}
              </Empty>
            </Card>
          )}
          {rows.map((row) => {
            const fresh = live?.rows.find(({ id }) => id === row.id);
            return (
              <DraftCard
                key={row.id}
                draft={fresh ?? row}
                isWaiting={!live || fresh !== undefined || row.id < (live.next ?? 0)}
              />
            );
          })}
          <Pager cursors={cursors} next={next} onTurn={onTurn} />
          {newer > 0 && cursors.length === 0 && (
            <button type="button" class="primary drafts-newer" onClick={() => onTurn([])}>
              {t(`↑ ${newer} 份新草稿`, `↑ New drafts: ${newer}`)}
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}
