import type { JSX } from "preact";
import { act } from "../api.js";
import { t } from "../language.js";
import { ActionButton } from "../parts/acting.js";
import { Badge, Card } from "../parts/layout.js";
import { ConversationLink, SpeakerLink } from "../parts/names.js";
import { Paged, type RowOf } from "../parts/paged.js";
import { Time } from "../parts/time.js";

type Reminder = RowOf<"reminders/list">;

const STATES: Record<Reminder["state"], string | null> = {
  agreeing: t("等回复发出", "Awaits its reply"),
  draft: t("草稿发出后生效", "Begins when its draft is sent"),
  set: null,
  sending: t("在发件箱里", "In the outbox"),
};

function ReminderItem({ id, conversation, title, speaker, text, at, every, state }: Reminder): JSX.Element {
  return (
    <li>
      <div class="row between">
        <span class="row">
          <Time at={at} />
          {every && <Badge>{every}</Badge>}
          {STATES[state] && <Badge tone="warn">{STATES[state]}</Badge>}
          <ConversationLink id={conversation} title={title} />
          <small>
            t{id} · <SpeakerLink id={speaker} />
          </small>
        </span>
        <ActionButton
          run={() => act("reminders/cancel", { id })}
          warning={t("对方不会收到这个提醒，也不会被告知。", "The person will not get it, and will not be told.")}
        >
          {t("删除提醒", "Cancel reminder")}
        </ActionButton>
      </div>
      <p class="said">{text}</p>
    </li>
  );
}

export function RemindersPage(): JSX.Element {
  return (
    <Card>
      <Reminders />
    </Card>
  );
}

export function Reminders({ conversation }: { conversation?: string }): JSX.Element {
  const empty = t("别人请它定的提醒会列在这里。", "Reminders that people ask it for will be here.");
  return (
    <Paged name="reminders/list" input={{ conversation }} empty={empty}>
      {(rows) => (
        <ul class="list">
          {rows.map((reminder) => (
            <ReminderItem key={reminder.id} {...reminder} />
          ))}
        </ul>
      )}
    </Paged>
  );
}
