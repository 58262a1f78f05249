import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { act, type Result, useRead } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton, ActionForm } from "../../parts/acting.js";
import { Advice } from "../../parts/advice.js";
import { Badge, Card, Empty, Field, Loaded, Notice, type Tone } from "../../parts/layout.js";

type Days = Result<"day/plans">;

const STATES: Record<Days["today"]["state"], [string, Tone]> = {
  none: [t("有人找它时再安排", "Planned once someone talks to it"), "plain"],
  due: [t("等着安排", "Waiting to be planned"), "warn"],
  calling: [t("正在安排", "Being planned"), "plain"],
  planned: [t("它自己安排的", "Planned by the persona"), "good"],
  edited: [t("你写的", "Written by you"), "good"],
  failed: [t("没有安排成", "Planning failed"), "bad"],
};

interface EditorProps {
  day: Days["yesterday"];
  label: string;
  /** Further buttons, which are not offered while there is something unsaved. */
  children?: ComponentChildren;
}

function Editor({ day: { date, lines }, label, children }: EditorProps): JSX.Element {
  // What is being typed keeps its date and its words, through midnight and through a plan that arrives meanwhile.
  const [draft, setDraft] = useState<{ date: string; text: string }>();
  const shown = draft ?? { date, text: lines.map(({ from, text }) => `${from} ${text}`).join("\n") };
  async function save(): Promise<string> {
    await act("day/edit", shown);
    setDraft(undefined);
    return t("已保存，下一个回合起生效。", "Saved. The next turn is shown it.");
  }
  const discard = (
    <button
      type="button"
      onClick={({ currentTarget }) => {
        currentTarget.form?.reset();
        setDraft(undefined);
      }}
    >
      {t("放弃修改", "Discard changes")}
    </button>
  );
  return (
    <ActionForm run={save} submit={t("保存", "Save")} aside={draft ? discard : children}>
      <Field label={`${label} ${shown.date}`}>
        <textarea
          rows={7}
          placeholder={t("09:00 去菜市场", "09:00 goes to the market")}
          value={shown.text}
          onInput={({ currentTarget }) => setDraft({ date: shown.date, text: currentTarget.value })}
        />
      </Field>
    </ActionForm>
  );
}

function Plans({ today, yesterday }: Days): JSX.Element {
  const [state, tone] = STATES[today.state];
  return (
    <Card title={t("它的一天", "Its day")} aside={<Badge tone={tone}>{state}</Badge>}>
      <p class="muted">
        {t(
          "每行一件事，先写时间，最多六行。各个对话都看得到，所以别写私事。",
          "Write up to six lines, each a time and what it does. Every chat may hear of them, so write nothing private.",
        )}
      </p>
      {today.problem && (
        <Notice tone={tone}>
          <Advice text={today.problem} />
        </Notice>
      )}
      <div class="columns">
        <Editor day={today} label={t("今天", "Today")}>
          <ActionButton
            run={() => act("day/plan", {})}
            warning={t(
              "这会调用一次模型，并换掉今天的全部安排，包括你写的和它已经跟人说过的。",
              "This calls the model once, and replaces all of today, including what you wrote and what it has already told people.",
            )}
          >
            {t("重新安排", "Plan again")}
          </ActionButton>
        </Editor>
        <Editor day={yesterday} label={t("昨天", "Yesterday")} />
      </div>
    </Card>
  );
}

export function Day(): JSX.Element {
  const off = t(
    "它现在没有自己的一天。在 config.yaml 里把 life.day 设为 true，它就会每天调用一次模型来安排。",
    "It has no day of its own. Set life.day to true in config.yaml, and one call a day will plan it.",
  );
  return (
    <Loaded from={useRead("day/plans", {})}>
      {(days) =>
        days.isOn ? (
          <Plans {...days} />
        ) : (
          <Card>
            <Empty>{off}</Empty>
          </Card>
        )
      }
    </Loaded>
  );
}
