import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, type Result } from "../../api.js";
import { t } from "../../language.js";
import { ActionForm } from "../../parts/acting.js";
import { Field } from "../../parts/layout.js";
import { EndpointFields, endpointIn, TestButton } from "./model.js";
import { clearSecrets, numberIn, SAVE, SAVED, Step } from "./step.js";

type Settings = Result<"setup/settings">;

const RECOVERIES: [Settings["recovery"], string][] = [
  ["none", t("不再调用，等下一条消息或由我重试", "Call no more; wait for the next message, or my retry")],
  ["retry", t("付费重试一次", "Pay for one retry")],
  ["fallback", t("改用备用模型", "Use a fallback model")],
];

async function saveCaps({ tokensPerDay, costPerDay }: Record<string, string>): Promise<string> {
  const caps = { tokensPerDay: numberIn(tokensPerDay) ?? null, costPerDay: numberIn(costPerDay) ?? null };
  await act("setup/save-budget", caps);
  const isCapped = caps.tokensPerDay !== null || caps.costPerDay !== null;
  return isCapped ? SAVED : t("已保存。现在每天的花费没有上限。", "Saved. Nothing now limits a day's spending.");
}

export function BudgetStep({ settings }: { settings: Settings }): JSX.Element {
  const { tokensPerDay, costPerDay } = settings.budget;
  const noLimit = t("不限", "No limit");
  return (
    <Step number={2} title={t("预算", "Budget")}>
      <ActionForm run={saveCaps} submit={t("保存预算", "Save budget")}>
        <div class="setup-fields">
          <Field
            label={t("每天最多 token 数", "Tokens a day")}
            hint={t("快用完时，先停掉主动发言。", "As it runs low, unprompted talk stops first.")}
          >
            <input
              name="tokensPerDay"
              type="number"
              min="1"
              placeholder={noLimit}
              defaultValue={String(tokensPerDay ?? "")}
            />
          </Field>
          <Field
            label={t("每天最多花费", "Cost a day")}
            hint={t("需要先填模型价格，币种与价格相同。", "Needs the model's prices, and is in their currency.")}
          >
            <input
              name="costPerDay"
              type="number"
              min="0"
              step="any"
              placeholder={noLimit}
              defaultValue={String(costPerDay ?? "")}
            />
          </Field>
        </div>
      </ActionForm>
      <hr class="setup-rule" />
      <RecoveryForm settings={settings} />
    </Step>
  );
}

function RecoveryForm({ settings: { recovery, fallback } }: { settings: Settings }): JSX.Element {
  const [picked, setPicked] = useState<Settings["recovery"]>();
  const [isEdited, setEdited] = useState(false);
  const kind = picked ?? recovery;
  async function save(values: Record<string, string>, form: HTMLFormElement): Promise<string> {
    await act("setup/save-recovery", kind === "fallback" ? { kind, endpoint: endpointIn(values) } : { kind });
    clearSecrets(form);
    setEdited(false);
    return SAVED;
  }
  return (
    <ActionForm
      run={save}
      submit={SAVE}
      aside={recovery === "fallback" && !isEdited && <TestButton which="fallback" />}
    >
      <div class="stack" onInput={() => setEdited(true)}>
        <fieldset class="setup-choices">
          <legend>
            {t(
              "调用超时或回答无效时（这次调用可能已计费）",
              "When a call times out or is malformed, and may have been billed",
            )}
          </legend>
          {RECOVERIES.map(([each, label]) => (
            <label key={each}>
              <input type="radio" name="recovery" checked={each === kind} onInput={() => setPicked(each)} />
              {label}
            </label>
          ))}
        </fieldset>
        {kind === "fallback" && <EndpointFields stored={fallback} isFallback />}
      </div>
    </ActionForm>
  );
}
