import type { JSX } from "preact";
import { useRead } from "../../api.js";
import { t } from "../../language.js";
import { Empty, Loaded } from "../../parts/layout.js";
import { linkToSetting } from "../../place.js";
import { exact, money } from "../overview/numbers.js";

/** A model without prices costs nothing that can be counted. */
const priced = (cost: number): string => (cost > 0 ? money(cost) : "—");

export function Cost({ id }: { id: string }): JSX.Element {
  return (
    <Loaded from={useRead("chat/cost", { id })}>
      {({ today, days, span, share }) => {
        const sum = (unit: "tokens" | "cost"): number => days.reduce((all, day) => all + day[unit], 0);
        const caps = [
          share.tokens && `${exact(share.tokens)} token`,
          share.cost && t(`金额 ${money(share.cost)}`, `a cost of ${money(share.cost)}`),
        ].filter(Boolean);
        return (
          <div class="stack">
            <small>
              {t(
                "计入预算的用量。服务商没报用量的调用按估计算，金额只含设了价格的模型。",
                "What counted against the budget. A call without reported usage counts as estimated, and only a model with prices has a cost. ",
              )}
              {caps.length > 0 &&
                t(`一个对话每天的份额：${caps.join("，")}。`, `One chat's share of a day: ${caps.join(", ")}. `)}
              <a href={linkToSetting("budget.conversationShare")}>{t("调整份额", "Change the share")}</a>
            </small>
            {days.length === 0 ? (
              <Empty>{t(`最近 ${span} 天没有花费。`, `It has cost nothing in ${span} days.`)}</Empty>
            ) : (
              <table>
                <thead>
                  <tr>
                    <th>{t("日期", "Day")}</th>
                    <th>{t("token", "Tokens")}</th>
                    <th>{t("金额", "Cost")}</th>
                  </tr>
                </thead>
                <tbody>
                  {[
                    { day: t(`最近 ${span} 天`, `Last ${span} days`), tokens: sum("tokens"), cost: sum("cost") },
                    ...days,
                  ].map(({ day, tokens, cost }) => (
                    <tr key={day}>
                      <td>{day === today ? t("今天", "Today") : day}</td>
                      <td>{exact(tokens)}</td>
                      <td>{priced(cost)}</td>
                    </tr>
                  ))}
                </tbody>
              </table>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}
