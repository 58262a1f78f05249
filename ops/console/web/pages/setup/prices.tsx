import type { JSX } from "preact";
import type { Priced } from "../../../../../config/endpoint-edits.js";
import { t } from "../../language.js";
import { Field } from "../../parts/layout.js";
import { numberIn } from "./step.js";

const PRICES = [
  ["input", t("输入", "Input")],
  ["cachedInput", t("缓存命中的输入", "Cached input")],
  ["output", t("输出", "Output")],
] as const;

/** What the controls of `PriceFields` hold. */
export function pricesIn(values: Record<string, string>): Priced["prices"] {
  return Object.fromEntries(PRICES.map(([key]) => [key, numberIn(values[key])]));
}

interface PriceProps {
  prices: Priced["prices"] | undefined;
  isRequired: boolean;
}

export function PriceFields({ prices, isRequired }: PriceProps): JSX.Element {
  return (
    <div class="setup-fields setup-thirds">
      {PRICES.map(([key, label]) => (
        <Field key={key} label={label}>
          <input
            // Two forms show a price, and one must not put back what the other has replaced.
            key={prices?.[key]}
            name={key}
            type="number"
            min="0"
            step="any"
            required={isRequired && key !== "cachedInput"}
            placeholder={key === "cachedInput" ? t("同输入", "As input") : undefined}
            defaultValue={String(prices?.[key] ?? "")}
          />
        </Field>
      ))}
    </div>
  );
}
