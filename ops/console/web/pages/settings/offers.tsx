import type { JSX } from "preact";
import type { Change } from "../../../../../config/changes.js";
import { stampAt } from "../../../../../config/stamp.js";
import { act } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton } from "../../parts/acting.js";
import { Card } from "../../parts/layout.js";
import { wordsFor } from "./control.js";
import { fieldAt, type Path, type Settings } from "./edits.js";

/** To decline writes the default, so that it is not offered again. */
export function Offers({ form, values, offers }: Settings): JSX.Element | null {
  if (offers.length === 0) return null;
  const write = (path: Path, value: unknown) => () =>
    act("settings/save", { changes: [{ path, value: value as Change["value"], was: stampAt(values, path) }] });
  return (
    <Card title={t("新安装默认开启，你这里还没开", "On in a new install, and not yet here")}>
      <ul class="list">
        {offers.map(({ path, value }) => {
          const field = fieldAt(form, path);
          return (
            <li key={path.join()}>
              <div class="row">
                <strong class="grow settings-offer">
                  {field.label}
                  {t("：", ": ")}
                  {wordsFor(field, value)}
                </strong>
                <ActionButton run={write(path, value)}>{t("采用", "Use it")}</ActionButton>
                <ActionButton run={write(path, field.usual)}>{t("不用", "No")}</ActionButton>
              </div>
              <small>{field.help}</small>
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
