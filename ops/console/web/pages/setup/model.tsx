import type { JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { act, type Result } from "../../api.js";
import { t } from "../../language.js";
import { ActionForm } from "../../parts/acting.js";
import { Badge } from "../../parts/layout.js";
import { Frame } from "../../parts/time.js";
import { EndpointFields, endpointIn, TestButton } from "./endpoint.js";
import { clearSecrets, SAVE, SAVED, Step } from "./step.js";

export function ModelStep({ settings }: { settings: Result<"setup/settings"> }): JSX.Element {
  const { hasModel } = useContext(Frame);
  // A test calls what is saved, so it is not offered while the form says something else.
  const [isEdited, setEdited] = useState(false);
  async function save(values: Record<string, string>, form: HTMLFormElement): Promise<string> {
    await act("setup/save-model", endpointIn(values));
    clearSecrets(form);
    setEdited(false);
    return SAVED;
  }
  const badge = hasModel ? (
    <Badge tone="good">{t("已设置", "Set")}</Badge>
  ) : (
    <Badge tone="warn">{t("从这里开始", "Start here")}</Badge>
  );
  return (
    <Step number={1} title={t("模型", "Model")} aside={badge}>
      <ActionForm run={save} submit={SAVE} aside={hasModel && !isEdited && <TestButton which="main" />}>
        <div class="stack" onInput={() => setEdited(true)}>
          <EndpointFields stored={settings.main} followers={settings.followers} />
        </div>
      </ActionForm>
    </Step>
  );
}
