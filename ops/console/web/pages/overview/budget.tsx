import type { JSX } from "preact";
import { useRead } from "../../api.js";
import { t } from "../../language.js";
import { Card } from "../../parts/layout.js";
import { linkToSetting } from "../../place.js";
import { amountOf, exact, money, total } from "./numbers.js";
import type { Now } from "./present.js";

/** `share` is of the cap, and null without one. */
function Meter({ label, text, share }: { label: string; text: string; share: number | null }): JSX.Element {
  return (
    <div>
      <div class="row between">
        <span class="muted">{label}</span>
        <span>{text}</span>
      </div>
      {share !== null && (
        <div class={`overview-meter ${share >= 0.95 ? "bad" : share >= 0.8 ? "warn" : "good"}`}>
          <div style={{ width: `${Math.min(share, 1) * 100}%` }} />
        </div>
      )}
    </div>
  );
}

export function Budget({ spent, caps, today }: Now): JSX.Element {
  const meters = [
    ["tokens", t("Token", "Tokens"), exact],
    ["cost", t("费用", "Cost"), money],
  ] as const;
  const standing = useRead("settings/standing", {}, false);
  const unobserved = total(today, "unobserved");
  const unpriced = total(today, "uncosted") - unobserved;
  return (
    <Card title={t("今天的用量", "Used today")} aside={<a href={linkToSetting("budget")}>{t("预算", "Budget")}</a>}>
      {meters.map(([unit, label, format]) => {
        const cap = caps[unit];
        const text = amountOf(today, unit) + (cap === null ? t("（不限）", " (no cap)") : ` / ${format(cap)}`);
        return <Meter key={unit} label={label} text={text} share={cap === null ? null : spent[unit] / cap} />;
      })}
      {unobserved > 0 && (
        <small>
          {t(
            `${unobserved} 次调用没有报告用量，按估计的 ${exact(total(today, "estimatedTokens"))} token 计入限额。`,
            `Calls without usage: ${unobserved}. An estimated ${exact(total(today, "estimatedTokens"))} tokens count against the cap for them.`,
          )}
        </small>
      )}
      {unpriced > 0 && standing.data?.lacksPrices && (
        <small>
          {t(
            `${unpriced} 次调用的模型没有价格。在“设置”里填上价格才能算出费用。`,
            `Calls to a model without prices: ${unpriced}. Give its prices in Set-up to see the cost.`,
          )}
        </small>
      )}
    </Card>
  );
}
