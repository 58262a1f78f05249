import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act } from "../../api.js";
import { t } from "../../language.js";
import { ActionForm } from "../../parts/acting.js";
import { Card, Field } from "../../parts/layout.js";
import { linkTo } from "../../place.js";
import { ChatPicker, ChosenPlace, Tick } from "./finding.js";

export function Add(): JSX.Element {
  const [chosen, setChosen] = useState("");
  const [isForAll, setForAll] = useState(false);
  const [pinned, setPinned] = useState(false);
  async function add({ text = "" }: Record<string, string>): Promise<void> {
    if (!isForAll && !chosen)
      throw new Error(t("请选择一个对话，或勾选“所有对话”。", "Choose a chat, or tick “Every chat”."));
    location.assign(
      linkTo("memory", await act("memory/add", { conversation: isForAll ? null : chosen, text, pinned })),
    );
  }
  return (
    <Card>
      <div class="row">
        {!isForAll &&
          (chosen ? (
            <ChosenPlace conversation={chosen} onClear={() => setChosen("")} />
          ) : (
            <ChatPicker label={t("选择对话…", "Choose a chat…")} onPick={setChosen} />
          ))}
        <Tick label={t("所有对话", "Every chat")} isOn={isForAll} onChange={setForAll} />
        <Tick label={t("固定：每一轮都给它看", "Pin: show it at every turn")} isOn={pinned} onChange={setPinned} />
      </div>
      <ActionForm run={add} submit={t("添加", "Add")}>
        <Field
          label={t("内容", "Text")}
          hint={t(
            "立即生效。不固定的话，聊到时它才会想起。",
            "It takes effect at once. Unless it is pinned, it is recalled when the talk calls for it.",
          )}
        >
          <textarea name="text" rows={5} required />
        </Field>
      </ActionForm>
    </Card>
  );
}
