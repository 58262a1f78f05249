import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../language.js";
import { Advice } from "./advice.js";
import { Notice } from "./layout.js";
import { showRefusal } from "./refusals.js";
import { useUnsaved } from "./unsaved.js";

interface Acting {
  isBusy: boolean;
  outcome: { tone: "good" | "warn" | "bad"; text: string } | null;
  start(run: Run): Promise<void>;
}

/** Text that it resolves to, bare or as `outcome` or `warning`, is shown, as is an error. */
type Run = () => Promise<unknown>;

/** Two taps this close, in time and on the screen, are a double tap. */
const DOUBLE_TAP = { ms: 600, px: 40 };

/** An action can end between the two clicks of a double click, and another button be under the pointer by then. */
export function ignoreSecondClicks(): void {
  // Not every phone counts taps in a click's `detail`.
  let lastTap: PointerEvent | undefined;
  let isSecondTap = false;
  const noteTap = (tap: PointerEvent): void => {
    isSecondTap =
      lastTap !== undefined &&
      tap.timeStamp - lastTap.timeStamp < DOUBLE_TAP.ms &&
      Math.hypot(tap.clientX - lastTap.clientX, tap.clientY - lastTap.clientY) < DOUBLE_TAP.px;
    lastTap = tap.pointerType === "mouse" ? undefined : tap;
  };
  const ignore = (event: MouseEvent): void => {
    const isSecond = event.detail > 1 || (event.detail === 1 && isSecondTap);
    if (!isSecond || !(event.target as Element).closest("button:not(.pager *)")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("pointerup", noteTap, { capture: true });
  addEventListener("click", ignore, { capture: true });
}

/** A refusal that has been in view for this long has been read. */
const READING_MS = 5000;

/** A refusal is often of something that has changed elsewhere, so the refresh after it takes its row away. */
function useLastingRefusal(): (text: string) => void {
  const { current: held } = useRef({ text: "", at: 0, hash: "", isGone: false });
  function handOver(): void {
    const isUnread = held.text !== "" && performance.now() - held.at < READING_MS;
    if (held.isGone && isUnread && held.hash === location.hash) showRefusal(held.text);
  }
  useLayoutEffect(
    () => () => {
      held.isGone = true;
      handOver();
    },
    [],
  );
  return (text) => {
    Object.assign(held, { text, at: performance.now(), hash: location.hash });
    handOver();
  };
}

export function useActing(): Acting {
  const [isBusy, setBusy] = useState(false);
  const [outcome, setOutcome] = useState<Acting["outcome"]>(null);
  const noteRefusal = useLastingRefusal();
  async function start(run: Run): Promise<void> {
    setBusy(true);
    setOutcome(null);
    noteRefusal("");
    try {
      const result = await run();
      const text = Object(result).outcome ?? result;
      if (typeof text === "string") setOutcome({ tone: "good", text });
      if (Object(result).warning) setOutcome({ tone: "warn", text: Object(result).warning });
    } catch (error) {
      setOutcome({ tone: "bad", text: (error as Error).message });
      noteRefusal((error as Error).message);
    }
    setBusy(false);
  }
  return { isBusy, outcome, start };
}

interface ActionButtonProps {
  run: Run;
  /** Shown first, for what costs money or cannot be undone. */
  warning?: string;
  kind?: "primary" | "danger";
  disabled?: boolean;
  children: ComponentChildren;
}

export function ActionButton({ run, warning, kind, disabled, children }: ActionButtonProps): JSX.Element {
  const { isBusy, outcome, start } = useActing();
  const [isAsking, setAsking] = useState(false);
  const go = (): Promise<void> => {
    setAsking(false);
    return start(run);
  };
  return (
    <>
      <button
        type="button"
        class={kind}
        disabled={isBusy || disabled}
        onClick={() => (warning ? setAsking(true) : go())}
      >
        {children}
      </button>
      {outcome && (
        <small class={`outcome ${outcome.tone}`} role="status">
          <Advice text={outcome.text} />
        </small>
      )}
      {isAsking && (
        <dialog ref={(dialog) => void (dialog?.open || dialog?.showModal())} onClose={() => setAsking(false)}>
          <p>{warning}</p>
          <div class="row end">
            <button type="button" onClick={() => setAsking(false)}>
              {t("取消", "Cancel")}
            </button>
            <button type="button" class={kind ?? "primary"} onClick={go}>
              {children}
            </button>
          </div>
        </dialog>
      )}
    </>
  );
}

/** A browser words a control's fault in its own language, which may not be the page's. */
function reword(control: HTMLInputElement): void {
  const { valueMissing, typeMismatch, rangeUnderflow, rangeOverflow } = control.validity;
  control.setCustomValidity(
    (valueMissing && t("请填写这一项。", "Fill this in.")) ||
      (typeMismatch &&
        t(
          "请填写完整的地址，以 http:// 或 https:// 开头。",
          "Write a whole address, beginning with http:// or https://.",
        )) ||
      (rangeUnderflow && t(`不能小于 ${control.min}。`, `It must be at least ${control.min}.`)) ||
      (rangeOverflow && t(`不能大于 ${control.max}。`, `It must be at most ${control.max}.`)) ||
      t("这里不能这样填。", "This is not a value that it takes."),
  );
  // Any edit may mend it, as when a choice makes it optional.
  control.form?.addEventListener("input", () => control.setCustomValidity(""), { once: true });
}

interface FormProps {
  /** Given the text of each named control. */
  run(values: Record<string, string>, form: HTMLFormElement): Promise<unknown>;
  submit: string;
  /** Further buttons. */
  aside?: ComponentChildren;
  /** Its controls share a line with a plain button. */
  isInline?: boolean;
  children?: ComponentChildren;
}

/** Give its controls a `defaultValue`, so that a refresh leaves alone what is being typed. */
export function ActionForm({ run, submit, aside, isInline, children }: FormProps): JSX.Element {
  const { isBusy, outcome, start } = useActing();
  const [isEdited, setEdited] = useState(false);
  useUnsaved(isEdited);
  async function save(form: HTMLFormElement): Promise<unknown> {
    // At once, as `run` may go on to another page, and what is typed meanwhile is a new edit.
    setEdited(false);
    try {
      return await run(Object.fromEntries(new FormData(form)) as Record<string, string>, form);
    } catch (error) {
      setEdited((isAgain) => isAgain || isEdited);
      throw error;
    }
  }
  return (
    <form
      class="stack"
      onInput={({ target }) => (isInline && target instanceof HTMLSelectElement) || setEdited(true)}
      onInvalidCapture={({ target }) => reword(target as HTMLInputElement)}
      onReset={() => setEdited(false)}
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        void start(() => save(form));
      }}
    >
      {!isInline && children}
      <div class="row">
        {isInline && children}
        <button type="submit" class={isInline ? undefined : "primary"} disabled={isBusy}>
          {submit}
        </button>
        {aside}
      </div>
      {outcome && !(isEdited && outcome.tone === "good") && (
        <Notice tone={outcome.tone}>
          <Advice text={outcome.text} />
        </Notice>
      )}
    </form>
  );
}
