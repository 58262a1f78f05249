import type { JSX } from "preact";
import { act } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton } from "../../parts/acting.js";
import { Fault } from "../../parts/fixes.js";
import { Badge, Card, Notice, type Tone } from "../../parts/layout.js";
import { Paged, type RowOf } from "../../parts/paged.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../place.js";
import { PlaceLink } from "./record-list.js";

type Run = RowOf<"memory/runs">;

const STATES: Record<Run["state"], [Tone, string]> = {
  running: ["plain", t("排队中", "Queued")],
  calling: ["good", t("正在调用模型", "Calling the model")],
  paused: ["warn", t("已暂停", "Paused")],
};

export function Runs(): JSX.Element {
  return (
    <Card>
      <p class="muted">
        {t(
          "整理就是让模型读一个对话里的新消息，记下值得记的事。做完的任务不再显示。",
          "Consolidation has the model read a conversation's new messages and keep what matters. A job leaves this list when it is done.",
        )}{" "}
        <a href={linkTo("overview")}>{t("可以在总览里立即开始。", "Start one from the overview.")}</a>
      </p>
      <Paged name="memory/runs" input={{}} empty={t("没有正在进行或暂停的整理。", "No job is running or paused.")}>
        {(runs) => (
          <ul class="list">
            {runs.map((run) => (
              <RunItem key={run.conversation} run={run} />
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

function RunItem({ run }: { run: Run }): JSX.Element {
  const { conversation, state, problem, openedAt } = run;
  const [tone, label] = STATES[state];
  const left = `${run.left}${run.hasMore ? "+" : ""}`;
  const warning = t(
    `将调用模型，直到这里的 ${left} 条消息整理完，会产生费用。之前失败或搁置的部分也会再付一次费。`,
    `This calls the model, at a cost, until the messages here (${left}) are done. A page that failed or was set aside is paid for again.`,
  );
  return (
    <li>
      <div class="row">
        <Badge tone={tone}>{label}</Badge>
        <span>
          <PlaceLink {...run} />
        </span>
        <small>
          {t(`还剩 ${left} 条消息`, `Messages left: ${left}`)} · <Time at={openedAt} isRelative />
        </small>
        {state === "paused" && (
          <span class="row end grow">
            <ActionButton warning={warning} run={() => act("memory/resume", { conversation })}>
              {t("继续", "Go on")}
            </ActionButton>
          </span>
        )}
      </div>
      {problem && (
        <Notice tone="warn">
          <Fault of={run} />
        </Notice>
      )}
    </li>
  );
}
