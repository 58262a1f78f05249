import "./setup.css";
import type { JSX } from "preact";
import { useRead } from "../api.js";
import { Loaded } from "../parts/layout.js";
import { BilibiliStep } from "./setup/bilibili.js";
import { BudgetStep } from "./setup/budget.js";
import { Chat } from "./setup/chat.js";
import { ModelStep } from "./setup/model.js";
import { PersonaStep } from "./setup/persona.js";
import { NapCatStep, OfficialStep } from "./setup/qq.js";
import { TrialStep } from "./setup/trial.js";

export function SetupPage(): JSX.Element {
  // Not polled, since these reads parse the whole file.
  const settings = useRead("setup/settings", {}, false);
  const form = useRead("settings/form", {}, false);
  const links = useRead("setup/connectors", {});
  return (
    <div class="setup">
      <div class="setup-steps">
        <Loaded from={settings}>
          {(data) => (
            <>
              <ModelStep settings={data} />
              <Loaded from={form}>
                {(all) => (
                  <>
                    <BudgetStep settings={data} all={all} />
                    <PersonaStep all={all} isOutranked={data.isOutranked} />
                  </>
                )}
              </Loaded>
              <TrialStep isOn={data.trialNewGroups} />
            </>
          )}
        </Loaded>
        <Loaded from={links}>
          {({ connectors }) => (
            <>
              <NapCatStep links={connectors.filter(({ type }) => type === "onebot")} />
              <OfficialStep links={connectors.filter(({ type }) => type === "qq-official")} />
              <BilibiliStep links={connectors.filter(({ type }) => type === "bilibili")} />
            </>
          )}
        </Loaded>
      </div>
      <Chat />
    </div>
  );
}
