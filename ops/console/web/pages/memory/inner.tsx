import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { t } from "../../language.js";
import { Badge, Card } from "../../parts/layout.js";
import { SpeakerLink } from "../../parts/names.js";
import { Paged, type RowOf } from "../../parts/paged.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../place.js";
import { Tick } from "./finding.js";
import { PlaceLink } from "./record-list.js";
import { TENDINGS } from "./words.js";

interface Occasion {
  conversation: string;
  place: string | null;
  turn: number | null;
  at: number;
}

function When({ occasion: { conversation, place, turn, at } }: { occasion: Occasion }): JSX.Element {
  return (
    <small>
      <Time at={at} /> · <PlaceLink conversation={conversation} place={place} />
      {turn !== null && (
        <>
          {" · "}
          <a href={linkTo("conversations", { id: conversation, turn })}>{t("查看这个回合", "See the turn")}</a>
        </>
      )}
    </small>
  );
}

export function Diary(): JSX.Element {
  const [hasVisits, setHasVisits] = useState(false);
  return (
    <Card
      title={t("日记", "Diary")}
      aside={<Tick label={t("包括来访记录", "Notes of visits too")} isOn={hasVisits} onChange={setHasVisits} />}
    >
      <Paged
        name="memory/diary"
        input={{ visits: String(hasVisits) }}
        empty={t(
          "日记还是空的。它想写的时候会自己写，别人不能代笔。",
          "The diary is empty. The persona writes in it when it wants to, and nobody else can.",
        )}
      >
        {(entries) => (
          <ul class="list">
            {entries.map((entry) => (
              <li key={entry.id}>
                <When occasion={entry} />
                <p class={entry.turn === null ? "said muted" : "said"}>{entry.text}</p>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

export function Feelings({ speaker }: { speaker?: string }): JSX.Element {
  return (
    <Paged
      name="people/feelings"
      input={{ speaker }}
      empty={t(
        "还没有。有什么触动它的时候，它会连同原因记下来。",
        "None yet. When something moves the persona, it notes the feeling and why.",
      )}
    >
      {(elections) => (
        <ul class="list">
          {elections.map((election) => (
            <li key={election.id}>
              <div class="row">
                <Felt election={election} />
                {!speaker && <Target election={election} />}
                <span class="said">{election.reason}</span>
              </div>
              <When occasion={election} />
            </li>
          ))}
        </ul>
      )}
    </Paged>
  );
}

function Felt({ election: { action, value, mark } }: { election: RowOf<"people/feelings"> }): JSX.Element {
  if (action !== "feel") return <Badge>{TENDINGS[action]}</Badge>;
  // Healing a scar or breaking a bond leaves the feeling at nothing.
  if (value === 0) return <Badge>{t("已放下", "Let go")}</Badge>;
  return value > 0 ? (
    <Badge tone="good">{`${mark ? t("羁绊", "Bond") : t("好感", "Warm")} +${value}`}</Badge>
  ) : (
    <Badge tone="bad">{`${mark ? t("心结", "Scar") : t("不快", "Hurt")} −${-value}`}</Badge>
  );
}

function Target({ election: { target, who } }: { election: RowOf<"people/feelings"> }): JSX.Element {
  return target.includes(":") ? (
    <SpeakerLink id={target} name={who} />
  ) : (
    <a href={linkTo("memory", { record: target.slice(1) })}>{target}</a>
  );
}
