import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { t } from "../language.js";
import { Notice } from "./layout.js";

let show: (text: string) => void = () => {};

/** For a refusal that has no place on the page, such as one whose row has gone. */
export function showRefusal(text: string): void {
  show(text);
}

/** It stays in view until it is closed, or the operator goes elsewhere. */
export function StrayRefusal(): JSX.Element | null {
  const [text, setText] = useState("");
  useLayoutEffect(() => {
    show = setText;
    addEventListener("hashchange", () => setText(""));
  }, []);
  if (!text) return null;
  return (
    <div class="stray">
      <Notice tone="bad">
        <span class="grow">{text}</span>
        <button type="button" onClick={() => setText("")}>
          {t("知道了", "Dismiss")}
        </button>
      </Notice>
    </div>
  );
}
