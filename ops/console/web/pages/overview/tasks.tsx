import type { JSX } from "preact";
import { act, useRead } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton } from "../../parts/acting.js";
import { Card } from "../../parts/layout.js";
import { ConversationLink } from "../../parts/names.js";
import { Paged } from "../../parts/paged.js";
import { Time } from "../../parts/time.js";

const WARNING = t("这个任务会就此结束，不能再继续。", "The task ends here, and cannot be taken up again.");

export function Tasks(): JSX.Element | null {
  if (!useRead("overview/tasks", {}).data?.rows.length) return null;
  return (
    <Card title={t("进行中的任务", "Open tasks")}>
      <Paged name="overview/tasks" input={{}} empty="">
        {(rows) => (
          <ul class="list overview-long">
            {rows.map(({ id, conversation, place, text, progress, turns, at }) => (
              <li key={id}>
                <div class="row">
                  <ConversationLink id={conversation} title={place} />
                  <small class="grow">
                    #{id} · <Time at={at} isRelative /> · {t(`已用 ${turns} 轮`, `turns so far: ${turns}`)}
                  </small>
                  <ActionButton kind="danger" warning={WARNING} run={() => act("overview/stop-task", { id })}>
                    {t("停止", "Stop")}
                  </ActionButton>
                </div>
                <p class="said">{text}</p>
                {progress && <small class="said">{progress}</small>}
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
