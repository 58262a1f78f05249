import "./overview/overview.css";
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { useRead } from "../api.js";
import { t } from "../language.js";
import { Loaded, Notice } from "../parts/layout.js";
import { Frame } from "../parts/time.js";
import { linkTo, type Place } from "../place.js";
import { Budget } from "./overview/budget.js";
import { Charts } from "./overview/charts.js";
import { Alerts, FailedTurns, Gaps, Late, Pending } from "./overview/owed.js";
import { Connectors, Life, Tiles } from "./overview/present.js";
import { Receipts } from "./overview/receipts.js";
import { Tasks } from "./overview/tasks.js";

export function OverviewPage({ query }: Pick<Place, "query">): JSX.Element {
  const reading = useRead("overview/now", {});
  const { hasModel, drafts } = useContext(Frame);
  return (
    <Loaded from={reading}>
      {(now) => (
        <>
          {!hasModel && (
            <Notice tone="warn">
              {t("还没有设置模型，它现在不会回复。", "No model is set, so it cannot answer yet.")}{" "}
              <a href={linkTo("setup")}>{t("去设置", "Go to Set-up")}</a>
            </Notice>
          )}
          <Alerts />
          {drafts > 0 && (
            <Notice tone="warn">
              {t(`有 ${drafts} 份草稿等你过目。`, `Drafts that wait for you: ${drafts}.`)}{" "}
              <a href={linkTo("drafts")}>{t("去看看", "Read them")}</a>
            </Notice>
          )}
          <Life {...now} />
          <Tiles {...now} />
          <div class="columns">
            <Connectors {...now} />
            <Budget {...now} />
          </div>
          {now.failedTurns > 0 && <FailedTurns />}
          <Late />
          <Tasks />
          <Charts query={query} caps={now.caps} />
          <Pending connectors={now.connectors} />
          <div class="columns">
            <Gaps />
            <Receipts />
          </div>
        </>
      )}
    </Loaded>
  );
}
