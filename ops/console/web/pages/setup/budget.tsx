import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { act, type Result } from "../../api.js";
import { t } from "../../language.js";
import { ActionForm } from "../../parts/acting.js";
import { Field, Notice } from "../../parts/layout.js";
import { Control, numberOf } from "../settings/control.js";
import { type Settings as AllSettings, fieldAt, useEdits } from "../settings/edits.js";
import { SettingsForm } from "../settings/form.js";
import { useBaseline } from "./baseline.js";
import { EndpointFields, endpointIn, TestButton } from "./model.js";
import { clearSecrets, SAVE, Step } from "./step.js";

type Settings = Result<"setup/settings">;

const RECOVERIES: [Settings["recovery"], string][] = [
  ["none", t("不再调用，等下一条消息或由我重试", "Call no more; wait for the next message, or my retry")],
  ["retry", t("付费重试一次", "Pay for one retry")],
  ["fallback", t("改用备用模型", "Use a fallback model")],
];

interface BudgetProps {
  settings: Settings;
  all: AllSettings;
}

export function BudgetStep({ settings, all }: BudgetProps): JSX.Element {
  return (
    <Step number={2} title={t("预算", "Budget")}>
      <CapsForm settings={settings} all={all} />
      <hr class="setup-rule" />
      <RecoveryForm settings={settings} />
    </Step>
  );
}

const TEXTS = {
  why: t(
    "建议按金额限制。提示词大多会命中缓存，价格低得多，token 上限却照样全额计入，所以几个热闹的群没花多少钱就会用完它。",
    "A cap in money is best. Much of each prompt is cached and far cheaper, yet a cap in tokens counts it in full, so a few busy groups use that up at little cost.",
  ),
  lifted: t(
    "金额上限会取代默认的 token 上限，所以后者已清空。想两个都要，就再填上。",
    "The cap in money replaces the default cap in tokens, so that has been emptied. Fill it in again to keep both.",
  ),
  both: t(
    "两个上限都有效：token 用完时，即使钱还没花完，它也会停到零点。只想按金额限制，就清空 token 数。",
    "Both caps hold: once the tokens are used it stops until midnight, even with money left. Empty the tokens to cap money alone.",
  ),
  unlimited: t("每天的花费没有上限。", "Nothing limits a day's spending."),
  noLimit: t("不限", "No limit"),
};

const COST = ["budget", "costPerDay"];
const TOKENS = ["budget", "tokensPerDay"];

function CapsForm({ settings: { budget, models, defaultTokenCap }, all }: BudgetProps): JSX.Element {
  const edits = useEdits(all);
  const tokensEdit = edits.editAt(TOKENS);
  const cost = edits.editAt(COST)?.text ?? String(edits.valueAt(COST) ?? "");
  const cap = edits.valueAt(TOKENS);
  const tokens = tokensEdit?.text ?? String((cap === undefined ? defaultTokenCap : cap) ?? "");
  const isLifted = tokensEdit !== undefined && tokensEdit.text === undefined;
  function typeCost(text: string): void {
    edits.set(COST, numberOf(text), text);
    // Only the cap that nobody chose gives way, and in plain sight.
    if (text && !tokensEdit && budget.costPerDay === null && budget.tokensPerDay === defaultTokenCap)
      edits.set(TOKENS, null);
    if (!text && isLifted) edits.undo(TOKENS);
  }
  const priceControl = (at: string, key: string): JSX.Element => {
    const path = [...at.split(".").map((part) => numberOf(part) ?? part), "prices", key];
    return <Control key={key} field={fieldAt(all.form, path)} path={path} edits={edits} />;
  };
  return (
    <SettingsForm edits={edits} submit={t("保存预算", "Save budget")}>
      {budget.costPerDay === null && <p class="muted">{TEXTS.why}</p>}
      <div class="setup-fields">
        <Field
          label={t("每天最多花费", "Cost a day")}
          hint={t(
            "币种与模型价格相同。快用完时，先停掉主动发言。",
            "In the currency of the prices. As it runs low, unprompted talk stops first.",
          )}
        >
          <input
            inputMode="decimal"
            placeholder={TEXTS.noLimit}
            value={cost}
            onInput={({ currentTarget }) => typeCost(currentTarget.value)}
          />
        </Field>
        <Field
          label={t("每天最多 token 数", "Tokens a day")}
          hint={t("命中缓存的也全额计入。", "Cached ones count in full.")}
        >
          <input
            inputMode="numeric"
            placeholder={TEXTS.noLimit}
            value={tokens}
            onInput={({ currentTarget: { value } }) => edits.set(TOKENS, numberOf(value) ?? null, value)}
          />
        </Field>
      </div>
      {isLifted && <Notice>{TEXTS.lifted}</Notice>}
      {cost && tokens && <Notice tone="warn">{TEXTS.both}</Notice>}
      {!cost && !tokens && <Notice tone="warn">{TEXTS.unlimited}</Notice>}
      {cost &&
        models.map(({ at, name }) => (
          <fieldset key={`${at} ${name}`} class="setup-prices">
            <legend>
              {t(`${name} 每百万 token 的价格`, `Prices of ${name}, per million tokens`)}{" "}
              <small>{at === "model" ? t("照服务商的价目表填写", "as the provider lists them") : at}</small>
            </legend>
            <div class="setup-fields setup-thirds">
              {["input", "cachedInput", "output"].map((key) => priceControl(at, key))}
            </div>
          </fieldset>
        ))}
    </SettingsForm>
  );
}

function RecoveryForm({ settings }: { settings: Settings }): JSX.Element {
  const { recovery, fallback, budget } = settings;
  const [picked, setPicked] = useState<Settings["recovery"]>();
  const { isEdited, ...baseline } = useBaseline(settings, [recovery, fallback]);
  useLayoutEffect(() => setPicked(undefined), [baseline.key]);
  const kind = picked ?? recovery;
  async function save(values: Record<string, string>, form: HTMLFormElement): Promise<unknown> {
    const typed = kind === "fallback" ? { kind, endpoint: endpointIn(values) } : { kind };
    const result = await baseline.save((was) => act("settings/save-recovery", { recovery: typed, was }));
    clearSecrets(form);
    return result;
  }
  return (
    <ActionForm
      run={save}
      submit={SAVE}
      aside={recovery === "fallback" && !isEdited && <TestButton which="fallback" />}
    >
      <div class="stack" key={baseline.key} onInput={baseline.onInput}>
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
        {kind === "fallback" && (
          <EndpointFields stored={fallback} isFallback needsPrices={budget.costPerDay !== null} />
        )}
      </div>
    </ActionForm>
  );
}
