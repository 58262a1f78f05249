import "./people/people.css";
import type { JSX } from "preact";
import { useRead } from "../api.js";
import { t } from "../language.js";
import { Badge, Card, Tabs } from "../parts/layout.js";
import { Paged } from "../parts/paged.js";
import { Time } from "../parts/time.js";
import { amendPlace, linkTo, type Place } from "../place.js";
import { SearchBox } from "./memory/finding.js";
import { Blocked } from "./people/blocks.js";
import { Suggestions } from "./people/links.js";
import { Initial, Person } from "./people/person.js";
import { Requests } from "./people/requests.js";

const MOST_COUNTED = 9;

export function PeoplePage({ query: { speaker, q = "", tab = "all" } }: Pick<Place, "query">): JSX.Element {
  const { data: waiting } = useRead("people/waiting", {});
  if (speaker) return <Person key={speaker} speaker={speaker} />;
  const tabs = [
    ["all", t("所有人", "Everyone"), 0],
    ["requests", t("好友申请与邀请", "Requests"), waiting?.requests],
    ["suggestions", t("关联建议", "Suggested links"), waiting?.suggestions],
    ["blocked", t("已屏蔽", "Blocked"), 0],
  ] as const;
  return (
    <>
      <Tabs
        tabs={tabs.map(([name, label, count = 0]) => ({
          href: linkTo("people", { tab: name }),
          isCurrent: name === tab,
          label: (
            <>
              {label} {count > 0 && <Badge tone="warn">{count > MOST_COUNTED ? `${MOST_COUNTED}+` : count}</Badge>}
            </>
          ),
        }))}
      />
      {tab === "requests" ? (
        <Requests />
      ) : tab === "suggestions" ? (
        <Suggestions />
      ) : tab === "blocked" ? (
        <Blocked />
      ) : (
        <Everyone q={q} />
      )}
    </>
  );
}

function Everyone({ q }: { q: string }): JSX.Element {
  const empty = q
    ? t("没有人用过这个名字或账号。", "Nobody has gone by that name or account.")
    : t(
        "还没有人说过话。有人私聊或在群里发言后，就会出现在这里。",
        "Nobody has spoken yet. People appear here once they write, in private or in a group.",
      );
  return (
    <Card>
      <SearchBox
        label={t("搜索名字、曾用名或账号", "Search names and accounts")}
        initial={q}
        onSearch={(q) => amendPlace({ q })}
      />
      <Paged name="people/list" input={{ q }} empty={empty}>
        {(people) => (
          <ul class="people-grid">
            {people.map(({ speakers, names: [name, ...others], lastSeenAt }) => (
              <li key={speakers[0]}>
                <a href={linkTo("people", { speaker: speakers[0] ?? "" })}>
                  <Initial of={name} />
                  <span class="people-lines">
                    <span>
                      <strong>
                        <bdi>{name || speakers[0]}</bdi>
                      </strong>
                      {others.map((other) => (
                        <small key={other}>
                          {" · "}
                          <bdi>{other}</bdi>
                        </small>
                      ))}
                    </span>
                    <small>{speakers.join(" = ")}</small>
                  </span>
                  <small>
                    <Time at={lastSeenAt} isRelative />
                  </small>
                </a>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
