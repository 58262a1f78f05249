import type { JSX } from "preact";
import type { Quality } from "../../../../../src/model/index.js";
import type { Use } from "../../../../../src/reports/index.js";
import { t } from "../../language.js";
import { Card } from "../../parts/layout.js";
import { exact } from "./numbers.js";

const HEADINGS: Record<Quality, string> = {
  clean: t("合格", "Clean"),
  repaired: t("修复后可用", "Repaired"),
  unusable: t("不可用", "Unusable"),
};

/** How well each model keeps to the format. */
export function Answers({ uses }: { uses: Use[] }): JSX.Element | null {
  const models = [...new Set(uses.filter(({ answers }) => answers).map(({ model }) => model))].sort();
  if (models.length === 0) return null;
  const qualities = Object.keys(HEADINGS) as Quality[];
  const count = (model: string, quality: Quality): number =>
    uses.reduce((sum, use) => sum + (use.model === model ? (use.answers?.[quality] ?? 0) : 0), 0);
  return (
    <Card title={t("回答的格式", "Format of answers")}>
      <div class="scroll">
        <table>
          <thead>
            <tr>
              <th>{t("模型", "Model")}</th>
              {qualities.map((quality) => (
                <th key={quality}>{HEADINGS[quality]}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {models.map((model) => (
              <tr key={model}>
                <td>{model}</td>
                {qualities.map((quality) => (
                  <td key={quality}>{exact(count(model, quality))}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <small>
        {t(
          "不可用的回答照样计费，但不会发出任何内容。如果很多，请换一个更强的模型。",
          "An unusable answer is billed, and sends nothing. If there are many, choose a stronger model.",
        )}
      </small>
    </Card>
  );
}
