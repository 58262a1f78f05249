import type { JSX } from "preact";
import type { Result } from "../../api.js";
import { LOCALE, t } from "../../language.js";
import { Badge } from "../../parts/layout.js";

type Call = Result<"conversations/turn">["calls"][number];

const UNKNOWN = t("未知", "unknown");

const OUTCOMES: Record<NonNullable<Call["outcome"]>, string> = {
  answered: t("有回答", "Answered"),
  busy: t("模型正忙", "Busy"),
  locked_out: t("密钥或余额有问题", "Key or balance refused"),
  bad_request: t("请求被拒", "Request refused"),
  moderation: t("被内容审核拒绝", "Refused by moderation"),
  broken: t("超时或回答不可用", "Timed out or unusable"),
};

const ABSENCES: Record<Extract<Call["prompt"], string>, string> = {
  off: t("没有保存提示词：memory.promptDays 是 0。", "Prompts are not kept: memory.promptDays is 0."),
  expired: t("提示词已过保存期（memory.promptDays）。", "The prompt has expired (memory.promptDays)."),
  dropped: t(
    "提示词已删除：它可能含有被遗忘、撤回或过期的内容，或者给较新的腾了位置。",
    "The prompt is gone: it may have held something since forgotten, withdrawn or expired, or it made room for newer ones.",
  ),
};

function Fold({ label, text }: { label: string; text: string }): JSX.Element {
  return (
    <details>
      <summary>{label}</summary>
      <pre>{text}</pre>
    </details>
  );
}

export function JsonFold({ label, value }: { label: string; value: unknown }): JSX.Element {
  return <Fold label={label} text={JSON.stringify(value, null, 2)} />;
}

/** Without both counts, the stored cost is only what was reserved. */
function usageOf({ usage, cost }: Call): string {
  const count = (tokens: number | null | undefined): string => tokens?.toLocaleString(LOCALE) ?? UNKNOWN;
  const isCounted = typeof usage?.input === "number" && usage.output !== null;
  const price = isCounted ? cost?.toLocaleString(LOCALE, { maximumSignificantDigits: 3 }) : undefined;
  const [input, cached, output] = [usage?.input, usage?.cachedInput, usage?.output].map(count);
  if (!usage) return t("用量和费用未知：服务商没有给出", "Usage and cost unknown: the provider gave none");
  return t(
    `Token：输入 ${input}（缓存 ${cached}），输出 ${output} · 费用 ${price ?? UNKNOWN}`,
    `Tokens: ${input} in (${cached} cached), ${output} out · cost ${price ?? UNKNOWN}`,
  );
}

export function CallItem({ call }: { call: Call }): JSX.Element {
  const { model, purpose, outcome, status, startedAt, endedAt, usage, prompt } = call;
  const facts = [
    purpose === "reply" ? t("写回复", "to write") : t("做决定", "to decide"),
    endedAt !== null && `${((endedAt - startedAt) / 1000).toFixed(1)} s`,
    status !== null && status !== 200 && `HTTP ${status}`,
  ];
  return (
    <li>
      <div class="row between">
        <span>
          {model} <small>{facts.filter(Boolean).join(" · ")}</small>
        </span>
        <Badge tone={outcome === null ? "warn" : outcome === "answered" ? "good" : "bad"}>
          {outcome === null ? t("还没回来，或被中断", "Still out, or cut off") : OUTCOMES[outcome]}
        </Badge>
      </div>
      <small>{usageOf(call)}</small>
      {typeof prompt === "string" ? (
        <small>{ABSENCES[prompt]}</small>
      ) : (
        <>
          <Fold label={t("规则和人设", "Rules and character")} text={prompt.system} />
          <Fold label={t("提示词", "Prompt")} text={prompt.text} />
          {prompt.answer !== null && <Fold label={t("原始回答", "Raw answer")} text={prompt.answer} />}
        </>
      )}
      {usage && <JsonFold label={t("服务商给的用量", "The provider's usage")} value={usage.raw} />}
    </li>
  );
}
