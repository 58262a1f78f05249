import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useRead } from "../../api.js";
import { t } from "../../language.js";
import { Field, Notice } from "../../parts/layout.js";

function Verdict({ text }: { text: string }): JSX.Element {
  const { data, error } = useRead("settings/try-filter", { text }, false);
  if (!data) return <Notice tone={error ? "bad" : "plain"}>{error ?? "…"}</Notice>;
  return data.caught === null ? (
    <Notice tone="good">{t("没有命中。", "Nothing matches.")}</Notice>
  ) : (
    <Notice tone="warn">{t(`命中：${data.caught}`, `Caught by: ${data.caught}`)}</Notice>
  );
}

export function FilterTrial(): JSX.Element {
  const [text, setText] = useState("");
  return (
    <>
      <Field
        label={t("试一句话", "Try a text")}
        hint={t("按已保存的过滤词检查，不会发出去。", "It is checked against what is saved, and sent nowhere.")}
      >
        <textarea
          rows={2}
          maxLength={1000}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
      </Field>
      {text && <Verdict text={text} />}
    </>
  );
}
