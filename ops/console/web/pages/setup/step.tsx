import type { ComponentChildren, JSX } from "preact";
import { t } from "../../language.js";
import { Card } from "../../parts/layout.js";

export const SAVE: string = t("保存", "Save");
export const SAVED: string = t("已保存，立即生效。", "Saved, and in effect.");

interface StepProps {
  number: number;
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Step({ number, title, aside, children }: StepProps): JSX.Element {
  const heading = (
    <>
      <span class="setup-number" aria-hidden="true">
        {number}
      </span>
      {title}
    </>
  );
  return (
    <Card title={heading} aside={aside}>
      {children}
    </Card>
  );
}

/** A blank is no number. */
export function numberIn(text: string | undefined): number | undefined {
  return text ? Number(text) : undefined;
}

/** A browser must neither fill in the console's own token here, nor keep what is typed on the screen. */
export function SecretInput({ name, isSet }: { name: string; isSet: boolean }): JSX.Element {
  const placeholder = isSet ? t("已设置，留空则不变", "Set; leave blank to keep it") : undefined;
  return <input type="password" name={name} autocomplete="new-password" placeholder={placeholder} />;
}

export function clearSecrets(form: HTMLFormElement): void {
  for (const input of form.querySelectorAll<HTMLInputElement>("[type=password]")) input.value = "";
}
