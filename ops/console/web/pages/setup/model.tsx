import type { JSX } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { ShownEndpoint, TypedEndpoint } from "../../../../../config/endpoint-edits.js";
import type { Form } from "../../../../../config/forms.js";
import { PRESETS, PROVIDERS, type Provider } from "../../../../../config/providers.js";
import { act, type Result } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton, ActionForm } from "../../parts/acting.js";
import { Badge, Field, Notice } from "../../parts/layout.js";
import { Frame } from "../../parts/time.js";
import { useBaseline } from "./baseline.js";
import { PriceFields, pricesIn } from "./prices.js";
import { clearSecrets, SAVE, SAVED, SecretInput, Step } from "./step.js";

const NAMES: Record<Provider, string> = {
  deepseek: "DeepSeek",
  qwen: t("通义千问（阿里云百炼）", "Qwen (Alibaba Cloud, China)"),
  "qwen-intl": t("通义千问（国际站）", "Qwen (international)"),
  siliconflow: t("硅基流动", "SiliconFlow"),
  glm: t("智谱 GLM", "Zhipu GLM"),
  kimi: "Kimi",
  ark: t("火山方舟（豆包）", "Volcengine Ark (Doubao)"),
  openai: "OpenAI",
  gemini: "Google Gemini",
  anthropic: "Anthropic Claude",
  openrouter: "OpenRouter",
  "one-api": t("One API 中转", "One API relay"),
  "new-api": t("New API 中转", "New API relay"),
  ollama: t("Ollama（本地）", "Ollama (local)"),
  lmstudio: t("LM Studio（本地）", "LM Studio (local)"),
  llamacpp: t("llama.cpp（本地）", "llama.cpp (local)"),
};

type Choice = Provider | "custom" | "main";

function providerIn(choice: string | undefined): Provider | undefined {
  return PROVIDERS.find((provider) => provider === choice);
}

/** What the controls of `EndpointFields` hold. */
export function endpointIn(values: Record<string, string>): TypedEndpoint {
  const { provider, baseUrl = "", name = "", apiKey = "" } = values;
  return { provider: providerIn(provider), baseUrl, name, apiKey, prices: pricesIn(values) };
}

interface EndpointProps {
  stored: ShownEndpoint;
  /** A fallback may use the main endpoint's address and key. */
  isFallback?: boolean;
  /** What goes along if this endpoint moves. */
  followers?: string[];
  /** A cap in money is set. */
  needsPrices: boolean;
}

export function EndpointFields({ stored, isFallback, followers = [], needsPrices }: EndpointProps): JSX.Element {
  const storedChoice: Choice = stored.provider ?? (isFallback && !stored.baseUrl ? "main" : "custom");
  const [picked, setPicked] = useState<Choice>();
  const [typedUrl, setTypedUrl] = useState<string>();
  const choice = picked ?? storedChoice;
  // Another provider has other models and prices, so its controls start empty.
  const shown = choice === storedChoice ? stored : undefined;
  const baseUrl = typedUrl ?? shown?.baseUrl ?? "";
  const hasMoved = !shown || baseUrl.trim() !== stored.baseUrl;
  const provider = providerIn(choice);
  const preset = provider && PRESETS[provider];
  const asksAddress = choice !== "main" && (!preset?.baseUrl || preset.keyless || shown?.baseUrl);
  const keyHint =
    stored.hasKey && hasMoved
      ? t(
          "原来的 key 不会发往新地址，保存时会被删除。",
          "The old key is never sent to a new address. Saving deletes it.",
        )
      : t("保存后不会再显示。", "It is never shown again.");
  return (
    <>
      <div class="setup-fields">
        <Field label={t("服务商", "Provider")}>
          <select
            name="provider"
            value={choice}
            onInput={({ currentTarget }) => {
              setPicked(currentTarget.value as Choice);
              setTypedUrl(undefined);
            }}
          >
            {isFallback && <option value="main">{t("与主模型相同", "Same as the main model")}</option>}
            {PROVIDERS.map((each) => (
              <option key={each} value={each}>
                {NAMES[each]}
              </option>
            ))}
            <option value="custom">{t("自定义地址", "Custom address")}</option>
          </select>
        </Field>
        <Field label={t("模型名称", "Model name")} hint={t("照服务商的模型列表填写。", "As the provider lists it.")}>
          <input key={choice} name="name" required spellcheck={false} defaultValue={shown?.name} />
        </Field>
      </div>
      {asksAddress && (
        <Field label={t("接口地址", "Address")} hint={t("须兼容 OpenAI 接口。", "Any OpenAI-compatible endpoint.")}>
          <input
            name="baseUrl"
            type="url"
            required={!preset?.baseUrl}
            placeholder={preset?.baseUrl ?? "https://…/v1"}
            value={baseUrl}
            onInput={({ currentTarget }) => setTypedUrl(currentTarget.value)}
          />
        </Field>
      )}
      {choice !== "main" && (
        <Field
          label={preset && !preset.keyless ? "API key" : t("API key（如果需要）", "API key, if it takes one")}
          hint={keyHint}
        >
          <SecretInput key={choice} name="apiKey" isSet={stored.hasKey && !hasMoved} />
        </Field>
      )}
      {hasMoved && followers.length > 0 && (
        <Notice tone="warn">
          {t(
            "这些也会改用新地址，请核对它们的模型名称：",
            "These move to the new address too, so check their model names: ",
          )}
          {followers.join(", ")}
        </Notice>
      )}
      <details key={choice} open={needsPrices}>
        <summary>
          {needsPrices
            ? t("价格（每百万 token），金额上限要用", "Prices, per million tokens, for the cap in money")
            : t("价格（可选，每百万 token）", "Prices, per million tokens (optional)")}
        </summary>
        <PriceFields prices={shown?.prices} isRequired={needsPrices} />
      </details>
    </>
  );
}

/** What a form of request gives up, in the operator's words. */
function changesIn({ json, extraBody }: Form): string {
  const thinking =
    extraBody?.reasoning_effort === "low"
      ? t("把思考强度设为最低", "asking for the least thinking")
      : extraBody?.enable_thinking === false
        ? t("关闭思考", "turning thinking off")
        : t("不发送思考开关", "leaving out the thinking switch");
  return [extraBody && thinking, json && t("不用 JSON 模式", "leaving out JSON mode")]
    .filter(Boolean)
    .join(t("、", " and "));
}

/** A model may take a minute and a half, and a silent button would look stuck. */
function Waiting(): JSX.Element {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setSeconds((passed) => passed + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return <small aria-busy="true">{t(`正在等模型回答… ${seconds} 秒`, `Waiting for the model… ${seconds} s`)}</small>;
}

export function TestButton({ which }: { which: "main" | "fallback" }): JSX.Element {
  const [offer, setOffer] = useState<Result<"settings/test-model">["other"] | "waiting" | "saved">();
  async function test(): Promise<string | undefined> {
    setOffer("waiting");
    const { name, other } = await act("settings/test-model", { which }).finally(() => setOffer(undefined));
    setOffer(other);
    return other ? undefined : t(`${name} 回答正常。`, `${name} gave a valid answer.`);
  }
  const warning = t(
    "将用已保存的设置调用一次模型，费用与一次普通回复相当，并计入今天的用量。如果请求被拒绝（不计费），会换几种方式再试。",
    "This calls the saved model once. It costs about as much as one reply, and counts towards today's budget. " +
      "A request that is refused costs nothing, and is tried in a few other forms.",
  );
  return (
    <>
      <ActionButton run={test} warning={warning}>
        {t("测试", "Test")}
      </ActionButton>
      {offer === "waiting" && <Waiting />}
      {offer === "saved" && <Notice tone="good">{SAVED}</Notice>}
      {typeof offer === "object" && (
        <Notice tone="warn">
          <div class="stack">
            <p>
              {t(
                `模型拒绝了现在的设置，所以还不能回复。${changesIn(offer.form)}之后，它回答正常。`,
                `The model refuses these settings, so it cannot reply yet. It answered well after ${changesIn(offer.form)}.`,
              )}
            </p>
            <code>{offer.keys}</code>
            <div class="row">
              <ActionButton
                kind="primary"
                run={() => act("setup/save-form", { which, form: offer.form }).then(() => setOffer("saved"))}
              >
                {t("保存这项改动", "Save this change")}
              </ActionButton>
            </div>
          </div>
        </Notice>
      )}
    </>
  );
}

export function ModelStep({ settings }: { settings: Result<"setup/settings"> }): JSX.Element {
  const { hasModel } = useContext(Frame);
  // A test calls what is saved, so it is not offered while the form says something else.
  const { isEdited, ...baseline } = useBaseline(settings, settings.main);
  async function save(values: Record<string, string>, form: HTMLFormElement): Promise<unknown> {
    const result = await baseline.save((was) => act("settings/save-model", { typed: endpointIn(values), was }));
    clearSecrets(form);
    return result;
  }
  const badge = hasModel ? (
    <Badge tone="good">{t("已设置", "Set")}</Badge>
  ) : (
    <Badge tone="warn">{t("从这里开始", "Start here")}</Badge>
  );
  return (
    <Step number={1} title={t("模型", "Model")} aside={badge}>
      <ActionForm run={save} submit={SAVE} aside={hasModel && !isEdited && <TestButton which="main" />}>
        <div class="stack" key={baseline.key} onInput={baseline.onInput}>
          <EndpointFields
            stored={settings.main}
            followers={settings.followers}
            needsPrices={settings.budget.costPerDay !== null}
          />
        </div>
      </ActionForm>
    </Step>
  );
}
