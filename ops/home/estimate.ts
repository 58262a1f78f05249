import { type Text, t, verbatim } from "../../src/base/index.js";
import { spendOf } from "../../src/model/index.js";
import type { Endpoint } from "../../src/ports/index.js";

export function costInWords(endpoint: Endpoint, estimate: Record<"calls" | "input" | "output", number>): Text {
  const { tokens, cost } = spendOf(endpoint, estimate.input, estimate.output);
  const price = endpoint.prices
    ? t(`（按你设的价格是 ${cost.toFixed(2)}）`, ` (${cost.toFixed(2)} at your prices)`)
    : verbatim("");
  return t(
    `估计要调用 ${endpoint.name} ${estimate.calls} 次，用掉 ${tokens} token${price.zh}`,
    `an estimated ${estimate.calls} calls to ${endpoint.name} and ${tokens} tokens${price}`,
  );
}
