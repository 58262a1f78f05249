import "./settings.css";
import type { ComponentChildren, JSX } from "preact";
import { t } from "../../language.js";
import { useActing } from "../../parts/acting.js";
import { Notice } from "../../parts/layout.js";
import type { Edits } from "./edits.js";

interface FormProps {
  edits: Edits;
  submit?: string;
  children: ComponentChildren;
}

/** Saves what its controls have changed. Its button stays in view while there is something to save. */
export function SettingsForm({ edits, submit = t("保存", "Save"), children }: FormProps): JSX.Element {
  const { isBusy, outcome, start } = useActing();
  const isEdited = edits.unsaved > 0;
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        void start(edits.save);
      }}
    >
      {children}
      <div class="stack settings-save" data-stays={isEdited || outcome !== null || undefined}>
        {outcome && !(isEdited && outcome.tone === "good") && <Notice tone={outcome.tone}>{outcome.text}</Notice>}
        <div class="row">
          <button type="submit" class="primary" disabled={isBusy || !isEdited}>
            {submit}
          </button>
          {isEdited && (
            <button type="button" onClick={() => edits.undo([])}>
              {t("放弃修改", "Discard changes")}
            </button>
          )}
        </div>
      </div>
    </form>
  );
}
