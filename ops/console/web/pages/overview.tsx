import "./overview/overview.css";
import type { JSX } from "preact";
import { useRead } from "../api.js";
import { Loaded } from "../parts/layout.js";
import type { Place } from "../place.js";
import { Budget } from "./overview/budget.js";
import { Charts } from "./overview/charts.js";
import { Alerts, FailedTurns, Gaps, Pending } from "./overview/owed.js";
import { Connectors, Life, Tiles } from "./overview/present.js";
import { Receipts } from "./overview/receipts.js";

export function OverviewPage({ query }: Pick<Place, "query">): JSX.Element {
  const reading = useRead("overview/now", {});
  return (
    <Loaded from={reading}>
      {(now) => (
        <>
          <Alerts />
          <Life {...now} />
          <Tiles {...now} />
          <div class="columns">
            <Connectors {...now} />
            <Budget {...now} />
          </div>
          {now.failedTurns > 0 && <FailedTurns />}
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
