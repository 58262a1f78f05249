import type { JSX } from "preact";
import { act, useRead } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton } from "../../parts/acting.js";
import { Fault } from "./link.js";

async function restart(): Promise<string> {
  await act("setup/restart", {});
  return t("正在重启…", "Restarting…");
}

/** What is saved but not in effect. Unless `showsAlerts`, a bad config alone is left to the Overview's alerts. */
export function Restart({ showsAlerts }: { showsAlerts: boolean }): JSX.Element | null {
  const { data } = useRead("settings/standing", {});
  if (!data) return null;
  const { restartFor, alerts } = data;
  if (restartFor.length === 0 && !(showsAlerts && alerts.length > 0)) return null;
  const what = restartFor.join(t("、", ", "));
  const movesConsole = t(
    "控制台自己的设置改过了，重启后可能要换地址或重新登录。",
    "The console's own settings have changed, so afterwards it may need a new address or login.",
  );
  return (
    <div class="card setup-restart">
      {alerts.map((alert) => (
        <Fault key={alert.problem} {...alert} tone="bad" />
      ))}
      {restartFor.length > 0 && (
        <div class="row" key={alerts.at(-1)?.raisedAt}>
          <p class="grow">
            {t(
              `“${what}”的改动要重启才生效，只需几秒。`,
              `Changes to ${what} wait for a restart, which takes seconds.`,
            )}
          </p>
          <ActionButton kind="primary" run={restart} warning={data.movesConsole ? movesConsole : undefined}>
            {t("立即重启", "Restart now")}
          </ActionButton>
        </div>
      )}
    </div>
  );
}
