import type { JSX } from "preact";
import { act, type Result } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton } from "../../parts/acting.js";
import { Fault } from "./link.js";

async function restart(): Promise<string> {
  await act("setup/restart", {});
  return t("正在重启…", "Restarting…");
}

/** What is saved but not in effect. It stays in view while the steps scroll. */
export function Restart({ restartFor, alerts }: Omit<Result<"setup/connectors">, "connectors">): JSX.Element | null {
  if (restartFor.length === 0 && alerts.length === 0) return null;
  const what = restartFor.map((key) => (key === "connectors" ? t("平台连接", "connections") : key)).join(t("、", ", "));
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
            {t(`${what}的改动要重启才生效，只需几秒。`, `Changes to ${what} wait for a restart, which takes seconds.`)}
          </p>
          <ActionButton
            kind="primary"
            run={restart}
            warning={restartFor.includes("console") ? movesConsole : undefined}
          >
            {t("立即重启", "Restart now")}
          </ActionButton>
        </div>
      )}
    </div>
  );
}
