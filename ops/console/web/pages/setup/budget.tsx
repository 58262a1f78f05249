import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, type Result } from "../../api.js";
import { t } from "../../language.js";
import { ActionForm } from "../../parts/acting.js";
import { Field, Notice } from "../../parts/layout.js";
import { EndpointFields, endpointIn, TestButton } from "./model.js";
import { PriceFields, pricesIn } from "./prices.js";
import { clearSecrets, numberIn, SAVE, SAVED, Step } from "./step.js";

type Settings = Result<"setup/settings">;

const RECOVERIES: [Settings["recovery"], string][] = [
  ["none", t("不再调用，等下一条消息或由我重试", "Call no more; wait for the next message, or my retry")],
  ["retry", t("付费重试一次", "Pay for one retry")],
  ["fallback", t("改用备用模型", "Use a fallback model")],
];

export function BudgetStep({ settings }: { settings: Settings }): JSX.Element {
  return (
    <Step number={2} title={t("预算", "Budget")}>
      <CapsForm settings={settings} />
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
  noLimit: t("不限", "No limit"),
};

function CapsForm({ settings: { budget, models, defaultTokenCap } }: { settings: Settings }): JSX.Element {
  const [typed, setTyped] = useState<{ cost?: string; tokens?: string }>({});
  const cost = typed.cost ?? String(budget.costPerDay ?? "");
  // Only the cap that nobody chose gives way, and in plain sight.
  const isLifted =
    cost !== "" && typed.tokens === undefined && budget.costPerDay === null && budget.tokensPerDay === defaultTokenCap;
  const tokens = isLifted ? "" : (typed.tokens ?? String(budget.tokensPerDay ?? ""));
  async function save(values: Record<string, string>): Promise<string> {
    await act("setup/save-budget", {
      tokensPerDay: numberIn(tokens) ?? null,
      costPerDay: numberIn(cost) ?? null,
      models: cost ? models.map(({ at, name }) => ({ at, name, prices: pricesIn(values, at) })) : [],
    });
    return cost || tokens
      ? SAVED
      : t("已保存。现在每天的花费没有上限。", "Saved. Nothing now limits a day's spending.");
  }
  return (
    <ActionForm run={save} submit={t("保存预算", "Save budget")}>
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
            type="number"
            min="0"
            step="any"
            placeholder={TEXTS.noLimit}
            value={cost}
            onInput={({ currentTarget }) => setTyped({ ...typed, cost: currentTarget.value })}
          />
        </Field>
        <Field
          label={t("每天最多 token 数", "Tokens a day")}
          hint={t("命中缓存的也全额计入。", "Cached ones count in full.")}
        >
          <input
            type="number"
            min="1"
            placeholder={TEXTS.noLimit}
            value={tokens}
            onInput={({ currentTarget }) => setTyped({ ...typed, tokens: currentTarget.value })}
          />
        </Field>
      </div>
      {isLifted && <Notice>{TEXTS.lifted}</Notice>}
      {cost && tokens && <Notice tone="warn">{TEXTS.both}</Notice>}
      {cost &&
        models.map(({ at, name, prices }) => (
          <fieldset key={`${at} ${name}`} class="setup-prices">
            <legend>
              {t(`${name} 每百万 token 的价格`, `Prices of ${name}, per million tokens`)}{" "}
              <small>{at === "model" ? t("照服务商的价目表填写", "as the provider lists them") : at}</small>
            </legend>
            <PriceFields prices={prices} prefix={at} isRequired />
          </fieldset>
        ))}
    </ActionForm>
  );
}

function RecoveryForm({ settings: { recovery, fallback, budget } }: { settings: Settings }): JSX.Element {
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
        {kind === "fallback" && (
          <EndpointFields stored={fallback} isFallback needsPrices={budget.costPerDay !== null} />
        )}
      </div>
    </ActionForm>
  );
}
