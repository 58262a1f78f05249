import { useLayoutEffect } from "preact/hooks";
import { t } from "../language.js";

const LEAVE = t(
  "有改动还没保存，离开就会丢失。仍要离开吗？",
  "You have edits that are not saved. Leave, and lose them?",
);
let unsaved = 0;

/** Has the browser ask before any link, Back or a reload takes the operator away from an edit. */
export function useUnsaved(isEdited: boolean): void {
  useLayoutEffect(() => {
    if (!isEdited) return;
    unsaved++;
    return () => void unsaved--;
  }, [isEdited]);
}

/** Call it before anything else follows the address. */
export function guardUnsaved(): void {
  addEventListener("beforeunload", (event) => unsaved > 0 && event.preventDefault());
  addEventListener("hashchange", (event) => {
    if (unsaved === 0 || confirm(LEAVE)) return;
    event.stopImmediatePropagation();
    history.pushState(history.state, "", event.oldURL);
  });
}
