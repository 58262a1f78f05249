import type { JSX } from "preact";
import { t } from "../../language.js";
import { Notice } from "../../parts/layout.js";
import { linkToSetting } from "../../place.js";
import { Control } from "../settings/control.js";
import { fieldAt, type Settings, useEdits } from "../settings/edits.js";
import { SettingsForm } from "../settings/form.js";
import { Step } from "./step.js";

const PATHS = [...["name", "language", "timezone", "instructions"].map((key) => ["persona", key]), ["owners"]];

export function PersonaStep({ all, isOutranked }: { all: Settings; isOutranked: boolean }): JSX.Element {
  const edits = useEdits(all);
  return (
    <Step number={3} title={t("人设", "Persona")}>
      {isOutranked && (
        <Notice>
          {t(
            "现在生效的是一个角色，它的名字和人设优先于这里填的。",
            "A character is in force, and outranks the name and description here.",
          )}{" "}
          <a href={linkToSetting("characters")}>{t("角色设置", "Characters")}</a>
        </Notice>
      )}
      <SettingsForm edits={edits}>
        <div class="settings-grid">
          {PATHS.map((path) => (
            <Control key={path.join()} field={fieldAt(all.form, path)} path={path} edits={edits} />
          ))}
        </div>
      </SettingsForm>
    </Step>
  );
}
