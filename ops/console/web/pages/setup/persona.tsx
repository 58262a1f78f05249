import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, type Result } from "../../api.js";
import { t } from "../../language.js";
import { ActionForm } from "../../parts/acting.js";
import { Field } from "../../parts/layout.js";
import { SAVE, SAVED, Step } from "./step.js";

const ZONES = Intl.supportedValuesOf("timeZone").map((zone) => <option key={zone} value={zone} />);

async function save(values: Record<string, string>): Promise<string> {
  const { name = "", instructions = "", timezone = "", owners = "" } = values;
  await act("setup/save-persona", {
    name,
    instructions,
    timezone,
    language: values.language === "en" ? "en" : "zh",
    // Also with the digits and commas of a Chinese keyboard.
    owners: owners.normalize("NFKC").match(/[^\s,;、]+/g) ?? [],
  });
  return SAVED;
}

export function PersonaStep({ settings }: { settings: Result<"setup/settings"> }): JSX.Element {
  const { persona, isOutranked } = settings;
  const [language, setLanguage] = useState<string>();
  return (
    <Step number={3} title={t("人设", "Persona")}>
      {isOutranked && (
        <p class="notice">
          {t(
            "现在生效的是一个角色，它的名字和人设优先于这里填的。运行 config explain 可以看到它写在哪里。",
            'A character is in force, and outranks the name and description here. "config explain" says where it is set.',
          )}
        </p>
      )}
      <ActionForm run={save} submit={SAVE}>
        <div class="setup-fields setup-thirds">
          <Field label={t("名字", "Name")}>
            <input name="name" required maxLength={32} defaultValue={persona.name} />
          </Field>
          <Field label={t("语言", "Language")}>
            <select
              name="language"
              value={language ?? persona.language}
              onInput={({ currentTarget }) => setLanguage(currentTarget.value)}
            >
              <option value="zh">中文</option>
              <option value="en">English</option>
            </select>
          </Field>
          <Field label={t("时区", "Time zone")}>
            <input name="timezone" required list="setup-zones" defaultValue={persona.timezone} />
          </Field>
        </div>
        <datalist id="setup-zones">{ZONES}</datalist>
        <Field
          label={t("它是谁", "Who it is")}
          hint={t(
            "具体的喜好和小毛病，比形容词更管用。",
            "Tastes and faults give a model more to go on than adjectives.",
          )}
        >
          <textarea name="instructions" rows={8} maxLength={20_000} defaultValue={persona.instructions} />
        </Field>
        <Field
          label={t("主人", "Owners")}
          hint={t(
            "你自己的 QQ 号，多个用逗号隔开。主人会收到告警，也能在私聊里下命令。其他平台的 ID 可在“人”页找到。",
            "Your own QQ number; commas between several. Owners get alerts, and can give commands in private. The People page has ids on other platforms.",
          )}
        >
          <input name="owners" defaultValue={persona.owners.map((id) => id.replace(/^qq:(?=\d+$)/, "")).join(", ")} />
        </Field>
      </ActionForm>
    </Step>
  );
}
